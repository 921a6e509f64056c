// Applies one annotation to one parameter. Each `make_` function below takes a pointer that is described by its
// type alone, and may leave it half changed if it reports a misfit.

#include "bindgen/model/annotations.hpp"

#include "bindgen/model/additions.hpp"
#include "bindgen/model/formulas.hpp"
#include "bindgen/model/inference.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

using Direction = Parameter::Direction;
using Says = ParameterAnnotation::Kind;

constexpr const char* points_to_const = "it points to const";
constexpr const char* unbindable_elements = "its elements have no Python form";

bool can_hold_length(const c::Type& type) { return type.is_integer() || type.points_to_integer(); }
bool can_receive_length(const c::Type& type) { return type.points_to_integer(); }
bool can_select_attribute(const c::Type& type) { return type.is_enum(); }

/// The first other parameter that suits and matches. An earlier alternative of the pattern is preferred.
std::optional<size_t> find_other_parameter(const std::string& pattern, bool (*suits)(const c::Type&),
                                           const Parameter& parameter, const Function& function) {
  for (const auto& alternative : split(pattern, "|")) {
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      const Parameter& other = function.parameters[i];
      if (other.name != parameter.name && matches(alternative, other.name) && suits(*other.type)) {
        return i;
      }
    }
  }
  return std::nullopt;
}

bool looks_like_pattern(const std::string& length) { return length.find_first_of(" ()+/%<>&:") == std::string::npos; }

bool multiplies(const Formula& formula) {
  return std::ranges::find(formula.steps, tables::Operation::multiply, &tables::Step::operation) != formula.steps.end();
}

/// A length is a pattern for another parameter or, for the caller's own arrays, a formula.
Misfit link_length(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                   const Types& types) {
  const std::string& length = annotation.length_parameter;
  const bool takes_formula = annotation.kind == Says::buffer || annotation.kind == Says::array;
  if (looks_like_pattern(length)) {
    parameter.length_parameter = find_other_parameter(length, can_hold_length, parameter, function);
  }
  ParsedFormula parsed;
  if (takes_formula && (!parameter.length_parameter || has_wildcard(length))) {
    parsed = parse_formula(length, function.parameters, types);
  }
  if (parameter.length_parameter) {
    if (multiplies(parsed.formula)) {
      return fmt::format("'{}' is a product, and also a pattern for '{}'; put spaces around the * of a product", length,
                         function.parameters[*parameter.length_parameter].name);
    }
    return std::nullopt;
  }
  if (parsed.formula.empty()) {
    if (takes_formula && !looks_like_pattern(length)) {
      return parsed.problem;
    }
    return fmt::format("no parameter '{}' is an integer or a pointer to one", length);
  }
  parameter.length_formula = std::move(parsed.formula);
  return std::nullopt;
}

/// Finds the other parameters and the values that the annotation names.
Misfit link_parameters(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                       const Types& types) {
  if (!annotation.length_parameter.empty()) {
    if (Misfit misfit = link_length(annotation, parameter, function, types)) {
      return misfit;
    }
  }
  if (!annotation.padding.empty()) {
    ParsedFormula parsed = parse_formula(annotation.padding, {}, types);
    if (parsed.formula.empty()) {
      return parsed.problem;
    }
    parameter.padding = std::move(parsed.formula);
  }
  if (const std::string& pattern = annotation.written_parameter; !pattern.empty()) {
    parameter.written_parameter = find_other_parameter(pattern, can_receive_length, parameter, function);
    if (!parameter.written_parameter) {
      return fmt::format("no parameter '{}' is a pointer to an integer", pattern);
    }
  }
  if (const std::string& pattern = annotation.key_parameter; !pattern.empty()) {
    parameter.key_parameter = find_other_parameter(pattern, can_select_attribute, parameter, function);
    if (!parameter.key_parameter) {
      return fmt::format("no parameter '{}' is an enum", pattern);
    }
  }
  return std::nullopt;
}

Misfit make_single(Parameter& parameter, Direction direction, Types& types) {
  const c::Type& pointee = *parameter.type->inner;
  if (direction != Direction::in && pointee.is_const) {
    return points_to_const;
  }
  // A struct that is read needs no annotation: it is passed as its memory.
  const bool reads_struct = direction != Direction::out && pointee.is_record();
  if (reads_struct || !point_to_values(parameter, Parameter::Kind::single, direction, types)) {
    return "what it points to is not one number, enum, handle or struct";
  }
  return std::nullopt;
}

void make_memory(Parameter& parameter) {
  parameter.kind = Parameter::Kind::memory;
  parameter.direction = parameter.type->inner->is_const ? Direction::in : Direction::unknown;
}

/// What it points to may be `void`, since `elements` can still give it a type.
Misfit make_scalar(Parameter& parameter) {
  if (parameter.element == tables::ElementKind::opaque && !parameter.type->inner->is_void()) {
    return "it points to no number";
  }
  make_memory(parameter);
  parameter.stated_length = 1;
  return std::nullopt;
}

Misfit make_read_array(Parameter& parameter, Types& types) {
  // Bytes stay plain memory. They are input even where the header omits const.
  if (parameter.type->inner->is_void()) {
    parameter.direction = Direction::in;
  } else if (!point_to_values(parameter, Parameter::Kind::array, Direction::in, types)) {
    return unbindable_elements;
  }
  return std::nullopt;
}

Misfit make_written_array(Parameter& parameter, const ParameterAnnotation& annotation, Types& types) {
  const c::Type& pointee = *parameter.type->inner;
  if (pointee.is_const) {
    return points_to_const;
  }
  if (!annotation.padding.empty() && (pointee.is_record() || pointee.is_floating())) {
    return "only a list of integers, enums or handles can have padding";
  }
  parameter.length_is_in_bytes = annotation.counts_bytes;
  if (pointee.is_void() || (pointee.is_integer() && pointee.size == 1)) {
    parameter.kind = Parameter::Kind::array;
    parameter.direction = Direction::out;
    parameter.value = {.scalar = Scalar::uint8};
    parameter.contents = annotation.is_text ? Parameter::Contents::text : Parameter::Contents::bytes;
  } else if (annotation.is_text) {
    return "it holds no characters";
  } else if (!point_to_values(parameter, Parameter::Kind::array, Direction::out, types)) {
    return unbindable_elements;
  }
  return std::nullopt;
}

/// The parameter is `T**`, or `T (**)[N]` for rows of N numbers.
Misfit make_table(Parameter& parameter) {
  constexpr const char* no_table =
      "it does not receive the address of a table of numbers, or its number of rows is not stated";
  const c::Type& pointee = *parameter.type->inner;
  if (!pointee.is_pointer() || parameter.stated_length == 0) {
    return no_table;
  }
  const c::Type& row = *pointee.inner;
  const c::Type& element = row.is_array() ? *row.inner : row;
  if (!element.is_integer() && !element.is_floating()) {
    return no_table;
  }
  parameter.kind = Parameter::Kind::table;
  parameter.direction = Direction::out;
  parameter.value = {.scalar = scalar_of(element)};
  parameter.item_size = row.size;
  return std::nullopt;
}

void make_attribute(Parameter& parameter, const ParameterAnnotation& annotation, const Function& function,
                    const Recipe& recipe) {
  // A setter's value is often declared without const, so the function's name decides too.
  const bool is_setter = parameter.type->inner->is_const || name_has_word(function, "set", recipe);
  parameter.kind = Parameter::Kind::attribute;
  parameter.direction = is_setter ? Direction::in : Direction::out;
  parameter.value = {};
  parameter.item_size = 1;
  parameter.element = tables::ElementKind::opaque;
  parameter.length_is_in_bytes = annotation.counts_bytes;
}

Misfit make_callback(Parameter& parameter, const ParameterAnnotation& annotation) {
  if (parameter.kind != Parameter::Kind::callback) {
    return "it is no pointer to a function of numbers and pointers";
  }
  parameter.callback_lifetime = annotation.lifetime;
  return std::nullopt;
}

Misfit make_kernel_arguments(Parameter& parameter) {
  if (!parameter.type->inner->is_pointer()) {
    return "it is no array of pointers";
  }
  parameter.kind = Parameter::Kind::kernel_arguments;
  return std::nullopt;
}

/// Gives an output room for values that the function may write after the first.
Misfit add_spare_room(Parameter& parameter, const ParameterAnnotation& annotation) {
  const bool is_output = parameter.kind == Parameter::Kind::single && parameter.direction == Direction::out;
  if (!is_output || parameter.type->inner->is_record() || annotation.stated_length == 0) {
    return "it is no returned number, or no number of values is stated";
  }
  parameter.stated_length = annotation.stated_length;
  return std::nullopt;
}

Misfit apply_to_pointer(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                        Types& types) {
  switch (annotation.kind) {
  case Says::returns:
  case Says::may_return: return make_single(parameter, Direction::out, types);
  case Says::updates: return make_single(parameter, Direction::in_out, types);
  case Says::reads: return make_single(parameter, Direction::in, types);
  case Says::array: return make_read_array(parameter, types);
  case Says::fill: return make_written_array(parameter, annotation, types);
  case Says::view: return make_table(parameter);
  case Says::callback: return make_callback(parameter, annotation);
  case Says::kernel_arguments: return make_kernel_arguments(parameter);
  case Says::spare: return add_spare_room(parameter, annotation);
  case Says::raw:
  case Says::buffer: make_memory(parameter); break;
  case Says::attribute: make_attribute(parameter, annotation, function, types.recipe()); break;
  case Says::scalar: return make_scalar(parameter);
  case Says::nullable: parameter.is_nullable = true; break;
  default: break; // additions.cpp has the others
  }
  return std::nullopt;
}

Misfit apply_annotation(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                        Types& types) {
  if (Misfit misfit = link_parameters(annotation, parameter, function, types)) {
    return misfit;
  }
  // A device address is memory already, and only gains its length or may be null.
  if ((annotation.kind == Says::buffer || annotation.kind == Says::nullable) && types.is_address(*parameter.type)) {
    parameter.is_nullable = annotation.kind == Says::nullable;
    return std::nullopt;
  }
  if (!parameter.type->is_pointer()) {
    return "it is no pointer";
  }
  if (types.is_handle(*parameter.type) && annotation.kind != Says::raw) {
    return "it is a handle";
  }
  return apply_to_pointer(annotation, parameter, function, types);
}

/// Two annotations add to what is known of a parameter. The others start again from its type.
Parameter starting_point(const ParameterAnnotation& annotation, const Parameter& parameter, Types& types) {
  if (annotation.kind == Says::nullable || annotation.kind == Says::spare) {
    Parameter kept = parameter;
    if (kept.source == Parameter::Source::none) {
      kept.source = Parameter::Source::recipe;
    }
    return kept;
  }
  Parameter fresh = parameter_from_type(parameter.name, *parameter.type, types);
  fresh.source = Parameter::Source::recipe;
  fresh.is_unchecked = annotation.location.origin == Location::Origin::guess;
  fresh.annotation = &annotation;
  fresh.stated_length = annotation.stated_length;
  return fresh;
}

bool is_annotated_as(const Parameter& parameter, Says kind) {
  return parameter.annotation && parameter.annotation->kind == kind;
}

} // namespace

Misfit annotate_parameter(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                          Types& types) {
  if (annotation.only_adds()) {
    return add_to_parameter(annotation, parameter, function, types);
  }
  // `scalars` and `may-return` combine, in either order.
  if (annotation.kind == Says::may_return && is_annotated_as(parameter, Says::scalar)) {
    parameter.is_optional_scalar = parameter.direction != Direction::in;
    return parameter.is_optional_scalar ? Misfit() : points_to_const;
  }
  Parameter changed = starting_point(annotation, parameter, types);
  changed.is_optional_scalar |= annotation.kind == Says::scalar && is_annotated_as(parameter, Says::may_return);
  Misfit misfit = apply_annotation(annotation, changed, function, types);
  if (!misfit) {
    parameter = std::move(changed);
  }
  return misfit;
}

} // namespace orchestrate::model
