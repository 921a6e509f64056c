// Chooses the Python type of each value that crosses between Python and C.

#include "bindgen/emit/stub_types.hpp"

#include "bindgen/emit/python.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

using surface::Role;
using surface::Scalar;

/// One of the types of `_types.pyi` that are generic in the name of a C type.
std::string for_c_type(std::string_view generic, const std::string& c_name) {
  return fmt::format("_types.{}[_Literal[{}]]", generic, quote(c_name));
}

/// "int", "float" or "complex", for the one number that a pointer points to.
std::string number_kind(const model::Parameter& facts) {
  if (!facts.element_formula.empty()) {
    return "complex";
  }
  switch (facts.element) {
  case tables::ElementKind::complex: return "complex";
  case tables::ElementKind::floating:
  case tables::ElementKind::brain_floating: return "float";
  default: return "int";
  }
}

} // namespace

StubTypes::StubTypes(const surface::Module& module, std::set<std::string> shadowing)
    : module_(module), handles_(module.library), shadowing_(std::move(shadowing)) {
  for (const auto& made : module.enums) {
    enum_names_[made.name] = made.facts->declaration->name;
  }
  for (const auto& made : module.structs) {
    if (made.facts->number != tables::ElementKind::opaque) {
      number_classes_.insert(made.name);
    }
  }
}

std::string StubTypes::builtin(const std::string& name) const {
  return shadowing_.contains(name) ? "_builtins." + name : name;
}

std::string StubTypes::of_constant(const model::Constant& constant) const {
  switch (constant.kind) {
  case c::Macro::Value::string: return builtin("str");
  case c::Macro::Value::floating: return builtin("float");
  default: return builtin("int");
  }
}

std::string StubTypes::text_given() const {
  switch (module_.library.recipe.style) {
  case Style::classic: return builtin("bytes");
  case Style::nvidia: return builtin("str");
  case Style::pythonic: break;
  }
  return builtin("str") + " | None";
}

std::string StubTypes::given(const surface::Value& value, const c::Type* type) const {
  if (!value.class_name.empty()) {
    return number_classes_.contains(value.class_name) ? builtin("float") : value.class_name;
  }
  switch (value.scalar) {
  case Scalar::boolean: return builtin("bool");
  case Scalar::float32:
  case Scalar::float64: return builtin("float");
  case Scalar::string: return text_given();
  default: break;
  }
  const std::string handle = handle_name(type);
  return handle.empty() ? builtin("int") : for_c_type("Handle", handle);
}

std::string StubTypes::taken(const surface::Value& value, const c::Type* type) const {
  const std::string handle = handle_name(type);
  if (module_.is_classic() && value.scalar == Scalar::string) {
    return "_types.ClassicText";
  }
  if (value.scalar != Scalar::record && !value.class_name.empty() && !enum_names_.contains(value.class_name)) {
    return value.class_name + " | " + builtin("int") +
           (value.scalar == Scalar::address ? " | _types.OtherHandle | None" : "");
  }
  switch (value.scalar) {
  case Scalar::address: return handle.empty() ? "_types.AnyHandle" : for_c_type("HandleOf", handle);
  case Scalar::string: return "_types.Text";
  case Scalar::record:
    return value.class_name + (number_classes_.contains(value.class_name) ? " | _types.Float" : "") +
           " | _types.Fields";
  case Scalar::boolean: return "_types.Bool";
  case Scalar::float32:
  case Scalar::float64: return "_types.Float";
  default: break;
  }
  if (!value.class_name.empty()) {
    return value.class_name + " | " + for_c_type("IntOf", enum_names_.at(value.class_name));
  }
  return handle.empty() ? "_types.Int" : for_c_type("IntOf", handle);
}

std::string StubTypes::pointer_taken(const surface::Parameter& parameter) const {
  if (takes_number(parameter)) {
    return number_kind(*parameter.facts) == "complex" ? "_types.Pointer | _types.Complex"
                                                      : "_types.Pointer | _types.Float";
  }
  // The class adds no value that the rest lacks, but tells the reader what to pass.
  return parameter.value.scalar == Scalar::record ? parameter.value.class_name + " | _types.Pointer" : "_types.Pointer";
}

/// A callback gets enums as plain ints. What it returns for `void` or `bool` may be anything, and None means zero.
std::string StubTypes::callable(const c::Type& function_type) const {
  Strings parameters;
  for (const auto& type : function_type.parameters) {
    const Scalar scalar = model::scalar_of(*type);
    parameters.push_back(scalar == Scalar::string ? "_types.CallbackText" : given({.scalar = scalar}, type.get()));
  }
  std::string result;
  switch (const Scalar scalar = model::scalar_of(*function_type.inner)) {
  case Scalar::none:
  case Scalar::boolean: result = builtin("object"); break;
  case Scalar::string:
  case Scalar::address: result = taken({.scalar = Scalar::address}, function_type.inner.get()); break;
  default: result = taken({.scalar = scalar}, function_type.inner.get()) + " | None";
  }
  return fmt::format("_Callable[[{}], {}]", join(parameters, ", "), result);
}

std::string StubTypes::taken(const surface::Parameter& parameter) const {
  const c::Type* const type = value_type_of(parameter);
  switch (parameter.role) {
  case Role::pointer: return pointer_taken(parameter);
  case Role::text:
    return taken({.scalar = Scalar::string}, nullptr) +
           (parameter.has(tables::parameter_flag::nullable) ? " | None" : "");
  case Role::output:
  case Role::fill: return "_types.HostMemory";
  case Role::array: {
    const bool holds_memory = parameter.value.scalar == Scalar::address && handle_name(type).empty();
    return fmt::format("_Sequence[{}] | _types.HostMemory | None",
                       holds_memory ? "_types.Pointer" : taken(parameter.value, type));
  }
  case Role::callback: return callable(*parameter.facts->type->inner) + " | _types.FunctionAddress";
  case Role::kernel_arguments: return "_Sequence[_typing.Any] | _types.Pointer";
  case Role::attribute: return parameter.is_optional() ? "_types.HostMemory" : "_typing.Any";
  default: return taken(parameter.value, type);
  }
}

std::string StubTypes::number_given(const model::Parameter& facts) const {
  return facts.element_formula.empty() ? builtin(number_kind(facts)) : "_typing.Any";
}

std::string StubTypes::given(const surface::Parameter& parameter) const {
  if (parameter.role == Role::view || parameter.role == Role::attribute) {
    return "_typing.Any";
  }
  if (parameter.has(tables::parameter_flag::scalar_result)) {
    return number_given(*parameter.facts);
  }
  std::string item = given(parameter.value, value_type_of(parameter));
  if (parameter.role != Role::fill) {
    return item;
  }
  if (parameter.value.scalar == Scalar::record && !module_.is_classic()) {
    return parameter.value.class_name;
  }
  if (parameter.has(tables::parameter_flag::as_text)) {
    return builtin(module_.is_classic() ? "bytes" : "str");
  }
  if (parameter.has(tables::parameter_flag::as_bytes)) {
    return builtin("bytes");
  }
  return fmt::format("{}[{}]", builtin("list"), item);
}

std::string StubTypes::result(const surface::Function& function, surface::CallForm form) const {
  Strings types;
  if (function.leads_with_success) {
    types.push_back(given(module_.exception->status, nullptr));
  }
  if (surface::returns_result(function)) {
    types.push_back(function.raises ? given(module_.exception->status, nullptr)
                                    : given(function.result, function.facts->declaration->result.get()));
  }
  for (const auto* parameter : surface::returned_parameters(function, form)) {
    types.push_back(given(*parameter));
  }
  if (function.returns_tuple) {
    return fmt::format("{}[{}]", builtin("tuple"), types.empty() ? "()" : join(types, ", "));
  }
  if (types.empty()) {
    return "None";
  }
  return types.size() == 1 ? types[0] : fmt::format("{}[{}]", builtin("tuple"), join(types, ", "));
}

/// Structs are one flat run, whatever the array's shape. Numbers are set row by row, and enums read as plain ints.
FieldTypes StubTypes::of_array(const surface::Field& field) const {
  const surface::Value& value = field.value;
  std::string written = fmt::format("_Iterable[{}]", taken(value, value_type_of(field)));
  const bool is_flat = value.scalar == Scalar::record || field.facts->shape.size() == 1;
  if (module_.is_classic() && is_flat) {
    return {.read = fmt::format("{}[{}]", builtin("list"), given(value, nullptr)), .written = written};
  }
  if (value.scalar == Scalar::record) {
    return {.read = value.class_name, .written = written};
  }
  if (module_.library.recipe.style != Style::pythonic) {
    return {.read = "_typing.Any", .written = "_Iterable[_typing.Any]"};
  }
  const std::string view = fmt::format("{}[{}]", builtin("memoryview"), given({.scalar = value.scalar}, nullptr));
  const size_t dimensions = field.facts->shape.size();
  for (size_t i = 1; i < dimensions; ++i) {
    written = fmt::format("_Iterable[{}]", written);
  }
  return {.read = view, .written = dimensions > 1 ? written + " | " + view : written};
}

FieldTypes StubTypes::of_field(const surface::Field& field) const {
  using Kind = model::Field::Kind;
  const surface::Value& value = field.value;
  const c::Type* const type = value_type_of(field);
  const std::string address = builtin("int");
  if (field.is_list) {
    return {.read = fmt::format("{}[{}]", builtin("list"), given(value, nullptr)),
            .written = fmt::format("_Sequence[{}] | _types.Pointer", taken(value, nullptr))};
  }
  const bool is_sequence = field.facts->kind == Kind::bytes || field.facts->kind == Kind::pointer_array;
  // The stubs do not need NumPy.
  if (field.facts->is_record_array || (module_.library.recipe.style == Style::nvidia && is_sequence)) {
    return {.read = "_typing.Any", .written = "_typing.Any"};
  }
  switch (field.facts->kind) {
  case Kind::scalar:
  case Kind::record: return {.read = given(value, type), .written = taken(value, type)};
  case Kind::array: return of_array(field);
  case Kind::text:
    return {.read = builtin(module_.is_classic() ? "bytes" : "str"),
            .written = builtin("str") + " | " + builtin("bytes")};
  case Kind::bytes: return {.read = builtin("bytes"), .written = "_types.Bytes"};
  case Kind::pointer:
    return {.read = given(value, nullptr),
            .written = value.scalar == Scalar::string ? builtin("str") + " | _types.Pointer" : "_types.Pointer"};
  case Kind::callback:
    return {.read = given(value, nullptr),
            .written =
                (model::is_callback_type(*type->inner) ? callable(*type->inner) + " | " : "") + "_types.Pointer"};
  case Kind::pointer_array:
    // Strings are given by their addresses.
    return {.read = address,
            .written = fmt::format("_Sequence[{}] | _types.Pointer",
                                   value.scalar == Scalar::string ? "_types.Int" : taken(value, type))};
  case Kind::kernel_arguments: return {.read = address, .written = "_Sequence[_typing.Any] | _types.Pointer"};
  }
  return {};
}

/// A module's attribute has one type for reading and writing, so a handle that can be set is a plain int.
std::string StubTypes::of_variable(const surface::Variable& variable) const {
  const surface::Field& field = variable.field;
  if (variable.facts->is_const || !variable.facts->is_in_library()) {
    return fmt::format("_typing.Final[{}]", of_field(field).read);
  }
  return field.facts->kind == model::Field::Kind::scalar ? given(field.value, nullptr) : of_field(field).read;
}

bool allows_none(const std::string& annotation) {
  return annotation.ends_with("| None") || annotation.starts_with("_types.Pointer") ||
         annotation.ends_with("_types.Pointer") || annotation.starts_with("_types.HandleOf") ||
         annotation == "_types.AnyHandle";
}

} // namespace orchestrate::emit
