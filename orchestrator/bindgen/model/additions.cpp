// Adds a place, an element type, a lifetime, a direction or the role of a stream to a parameter whose kind is settled.

#include "bindgen/model/additions.hpp"

#include "bindgen/model/elements.hpp"
#include "bindgen/model/formulas.hpp"

namespace orchestrate::model {
namespace {

Misfit add_place(tables::Place place, Parameter& parameter, const Function& function, const Types& types) {
  if (place == tables::Place::pointer_mode) {
    if (!types.recipe().rules->pointer_mode) {
      return "the library has no `pointer-mode` key to say how it is asked";
    }
    if (!types.is_handle(*function.parameters.front().type)) {
      return "the function's first parameter is no handle, whose pointer mode could be asked";
    }
  }
  parameter.place = place;
  return std::nullopt;
}

Misfit add_element(const std::string& stated, Parameter& parameter, const Function& function, const Types& types) {
  if (const NamedElement* const named = find_named_element(stated)) {
    parameter.element = named->kind;
    parameter.item_size = named->size;
    parameter.element_formula = {};
  } else {
    ParsedFormula parsed = parse_formula(stated, function.parameters, types);
    if (parsed.formula.empty()) {
      return "it takes a type such as float32, or an expression for a cudaDataType, and " + parsed.problem;
    }
    parameter.element_formula = std::move(parsed.formula);
  }
  parameter.stated_element = stated;
  return std::nullopt;
}

Misfit add_lifetime(const ParameterAnnotation& annotation, Parameter& parameter) {
  using Kind = Parameter::Kind;
  if (parameter.kind == Kind::value || parameter.kind == Kind::record || parameter.kind == Kind::callback) {
    return "it is no pointer to data";
  }
  if (parameter.kind == Kind::kernel_arguments || parameter.kind == Kind::table) {
    return "kernel arguments and views cannot outlive a call";
  }
  parameter.outlives = &annotation;
  return std::nullopt;
}

Misfit make_stream(Parameter& parameter, const Function& function, const Types& types) {
  const c::Type& type = *parameter.type;
  if (!type.is_pointer() || !(types.is_handle(type) || type.inner->is_void())) {
    return "a stream is a handle such as cudaStream_t, or a void*";
  }
  if (!parameter.is_stream && std::ranges::any_of(function.parameters, &Parameter::is_stream)) {
    return "a function has only one `stream`";
  }
  parameter = {.name = parameter.name, .type = parameter.type, .value = {.scalar = Scalar::address}, .is_stream = true};
  return std::nullopt;
}

} // namespace

Misfit add_to_parameter(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                        const Types& types) {
  using Says = ParameterAnnotation::Kind;
  if (annotation.kind == Says::outlives) {
    return add_lifetime(annotation, parameter);
  }
  if (annotation.kind == Says::stream) {
    return make_stream(parameter, function, types);
  }
  if (parameter.kind != Parameter::Kind::memory) {
    return "it is not passed as plain memory, as `buffers`, `scalars` and `raw` are";
  }
  if (annotation.kind == Says::place) {
    return add_place(annotation.place, parameter, function, types);
  }
  if (annotation.kind == Says::element) {
    return add_element(annotation.element, parameter, function, types);
  }
  parameter.direction = Parameter::Direction::unknown;
  return std::nullopt;
}

} // namespace orchestrate::model
