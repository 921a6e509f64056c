// Writes the .pyi stubs of the three layers, for type checkers and editors.

#include "bindgen/emit/definitions.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/python.hpp"
#include "bindgen/emit/python_literals.hpp"
#include "bindgen/emit/speller.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "bindgen/surface/calls.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

using surface::CallForm;
using surface::Role;
using surface::Scalar;

constexpr std::string_view imports = R"(import builtins as _builtins
import enum as _enum
import typing as _typing
from collections.abc import Callable as _Callable
from collections.abc import Sequence as _Sequence

from ._internal import _types
from ._internal._definitions import StatusError as _StatusError
from ._internal._structs import Struct as _Struct
)";

/// With every quote and backslash escaped, no text can end the string.
std::string docstring(const std::string& text, const std::string& indent) {
  const std::string escaped = replace_all(replace_all(trim(text), "\\", "\\\\"), "\"", "\\\"");
  return fmt::format("{0}\"\"\"{1}\"\"\"\n", indent,
                     replace_all(replace_all(escaped, "\n", "\n" + indent), indent + "\n", "\n"));
}

std::string class_docstring(const model::Doc& doc, const c::Declaration& declaration) {
  return docstring(paragraphs({doc.brief, "C: " + declaration.name}), "    ");
}

const char* constant_type(const model::Constant& constant) {
  switch (constant.kind) {
  case c::Macro::Value::string: return "str";
  case c::Macro::Value::floating: return "float";
  default: return "int";
  }
}

struct FieldTypes {
  /// What reading the field gives.
  std::string read;
  /// What it can be set to.
  std::string written;
};

/// Whether a Python number will do for the one value that it points to.
bool takes_number(const surface::Parameter& parameter) {
  using tables::ElementKind;
  const model::Parameter& facts = *parameter.facts;
  const bool may_be_real = facts.element >= ElementKind::floating || !facts.element_formula.empty();
  return may_be_real && facts.stated_length == 1 && !parameter.has(tables::parameter_flag::writable);
}

class StubWriter {
public:
  explicit StubWriter(const surface::Module& module) : module_(module), speller_(module.library.declarations) {
    for (const auto& definition : definitions(module)) {
      exported_.insert(definition.name);
    }
    for (const auto& function : module.functions) {
      exported_.insert(function.name);
      exported_.insert(function.aliases.begin(), function.aliases.end());
    }
    shadowing_ = exported_;
    for (const auto& made : module.structs) {
      for (const auto& field : made.fields) {
        shadowing_.insert(field.name);
      }
    }
  }

  std::string write() {
    text_ = fmt::format("# {}\n{}\n__all__ = {}\n\n__cuda_major__: {}\n", generated_notice, imports,
                        python_list({exported_.begin(), exported_.end()}), builtin("int"));
    if (const std::string& additions = module_.library.recipe.additions; !additions.empty()) {
      // In a stub, this form exports what it imports.
      text_ += fmt::format("\nfrom {} import *\n\n", additions);
    }
    for (const auto& constant : module_.constants) {
      text_ += fmt::format("{}: _typing.Final[{}]\n", constant.name, builtin(constant_type(*constant.facts)));
    }
    for (const auto& made : module_.enums) {
      write_enum(made);
    }
    for (const auto& made : module_.structs) {
      write_struct(made);
    }
    if (module_.exception) {
      write_exception(*module_.exception);
    }
    for (const auto& function : module_.functions) {
      write_function(function, function.name);
      // stubtest cannot follow an assignment to an overloaded function.
      for (const auto& alias : function.aliases) {
        write_function(function, alias);
      }
    }
    return text_;
  }

private:
  /// A field may be called `bytes`, and a function `list`.
  std::string builtin(const std::string& name) const { return shadowing_.contains(name) ? "_builtins." + name : name; }

  std::string output_type(const surface::Value& value) const {
    if (!value.class_name.empty()) {
      return value.class_name;
    }
    switch (value.scalar) {
    case Scalar::boolean: return builtin("bool");
    case Scalar::float32:
    case Scalar::float64: return builtin("float");
    case Scalar::string: return builtin("str") + " | None";
    default: return builtin("int");
    }
  }

  /// Of the one number that a pointer points to.
  std::string number_type(const model::Parameter& facts) const {
    if (!facts.element_formula.empty()) {
      return builtin("complex");
    }
    switch (facts.element) {
    case tables::ElementKind::complex: return builtin("complex");
    case tables::ElementKind::floating:
    case tables::ElementKind::brain_floating: return builtin("float");
    default: return builtin("int");
    }
  }

  std::string input_type(const surface::Value& value) const {
    switch (value.scalar) {
    case Scalar::address: return "_types.Handle";
    case Scalar::string: return "_types.Text";
    case Scalar::record: return value.class_name + " | _types.Fields";
    default: break;
    }
    return value.class_name.empty() ? output_type(value) : value.class_name + " | " + builtin("int");
  }

  std::string input_type(const surface::Parameter& parameter) const {
    switch (parameter.role) {
    case Role::pointer:
      if (takes_number(parameter)) {
        return "_types.Pointer | " + number_type(*parameter.facts);
      }
      return "_types.Pointer";
    case Role::text: return parameter.has(tables::parameter_flag::nullable) ? "_types.Text | None" : "_types.Text";
    case Role::output:
    case Role::fill: return "_types.HostMemory";
    case Role::array:
      return fmt::format("_Sequence[{}] | _types.HostMemory | None",
                         parameter.value.scalar == Scalar::address ? "_types.Pointer" : input_type(parameter.value));
    case Role::callback: return fmt::format("_Callable[..., _typing.Any] | {} | None", builtin("int"));
    case Role::kernel_arguments: return "_Sequence[_typing.Any] | _types.Pointer";
    case Role::attribute: return parameter.is_optional() ? "_types.HostMemory" : "_typing.Any";
    default: return input_type(parameter.value);
    }
  }

  std::string output_type(const surface::Parameter& parameter) const {
    if (parameter.role == Role::view || parameter.role == Role::attribute) {
      return "_typing.Any";
    }
    if (parameter.has(tables::parameter_flag::scalar_result)) {
      return parameter.facts->element_formula.empty() ? number_type(*parameter.facts) : "_typing.Any";
    }
    if (parameter.role != Role::fill || parameter.value.scalar == Scalar::record) {
      return output_type(parameter.value);
    }
    if (parameter.has(tables::parameter_flag::as_text)) {
      return builtin("str");
    }
    if (parameter.has(tables::parameter_flag::as_bytes)) {
      return builtin("bytes");
    }
    return fmt::format("{}[{}]", builtin("list"), output_type(parameter.value));
  }

  std::string result_type(const surface::Function& function, CallForm form) const {
    Strings types;
    if (surface::returns_result(function)) {
      types.push_back(output_type(function.raises ? module_.exception->status : function.result));
    }
    for (const auto* parameter : surface::returned_parameters(function, form)) {
      types.push_back(output_type(*parameter));
    }
    if (types.empty()) {
      return "None";
    }
    return types.size() == 1 ? types[0] : fmt::format("{}[{}]", builtin("tuple"), join(types, ", "));
  }

  void write_aliases(const std::string& name, const Strings& aliases) {
    for (const auto& alias : aliases) {
      text_ += fmt::format("{} = {}\n", alias, name);
    }
  }

  void write_enum(const surface::EnumClass& made) {
    text_ += fmt::format("\nclass {}(_enum.{}):\n{}", made.name, made.facts->is_flags ? "IntFlag" : "IntEnum",
                         class_docstring(made.facts->doc, *made.facts->declaration));
    for (const auto& member : made.members) {
      text_ += fmt::format("    {} = {}\n", member.name, member.facts->declaration->value);
    }
    write_aliases(made.name, made.aliases);
    if (!made.dtype_function.empty()) {
      text_ += fmt::format("def {}(attr: {}) -> _typing.Any: ...\n", made.dtype_function, builtin("int"));
    }
  }

  FieldTypes field_types(const surface::Field& field) const {
    using Kind = model::Field::Kind;
    const surface::Value& value = field.value;
    switch (field.facts->kind) {
    case Kind::scalar:
    case Kind::record: return {.read = output_type(value), .written = input_type(value)};
    case Kind::array:
      return {.read = value.scalar == Scalar::record ? value.class_name : "_types.Numbers",
              .written = "_typing.Iterable[_typing.Any]"};
    case Kind::text: return {.read = builtin("str"), .written = builtin("str") + " | " + builtin("bytes")};
    case Kind::bytes: return {.read = builtin("bytes"), .written = "_types.Bytes"};
    case Kind::pointer:
      return {.read = output_type(value),
              .written = value.scalar == Scalar::string ? builtin("str") + " | _types.Pointer" : "_types.Pointer"};
    case Kind::callback: return {.read = builtin("int"), .written = "_Callable[..., _typing.Any] | _types.Pointer"};
    case Kind::pointer_array:
    case Kind::kernel_arguments: return {.read = builtin("int"), .written = "_Sequence[_typing.Any] | _types.Pointer"};
    }
    return {};
  }

  void write_field(const std::string& name, const FieldTypes& types) {
    if (types.read == types.written) {
      text_ += fmt::format("    {}: {}\n", name, types.read);
      return;
    }
    text_ += fmt::format("    @{}\n    def {}(self) -> {}: ...\n", builtin("property"), name, types.read);
    text_ += fmt::format("    @{0}.setter\n    def {0}(self, value: {1}) -> None: ...\n", name, types.written);
  }

  void write_struct(const surface::StructClass& made) {
    text_ +=
        fmt::format("\nclass {}(_Struct):\n{}", made.name, class_docstring(made.facts->doc, *made.facts->declaration));
    Strings parameters = {"self", fmt::format("_length: {} = 1", builtin("int")), "/"};
    if (!made.fields.empty()) {
      parameters.emplace_back("*");
    }
    for (const auto& field : made.fields) {
      const FieldTypes types = field_types(field);
      write_field(field.name, types);
      parameters.push_back(fmt::format("{}: {} = ...", field.name, types.written));
    }
    text_ += fmt::format("    def __init__({}) -> None: ...\n", join(parameters, ", "));
    write_aliases(made.name, made.aliases);
    if (!made.dtype_name.empty()) {
      text_ += fmt::format("{}: _typing.Any\n", made.dtype_name);
    }
  }

  void write_exception(const surface::Exception& exception) {
    text_ += fmt::format("\nclass {}(_StatusError):\n    status: {}\n", exception.name, output_type(exception.status));
    if (!exception.check_function.empty()) {
      text_ += fmt::format("\ndef {}(status: {}) -> None: ...\n", exception.check_function, builtin("int"));
    }
  }

  std::string function_doc(const surface::Function& function) const {
    const model::Function& facts = *function.facts;
    std::string parameters;
    Strings c_names;
    for (size_t i = 0; i < facts.parameters.size(); ++i) {
      c_names.push_back(facts.parameters[i].name);
      const auto described = std::ranges::find(facts.doc.parameters, c_names.back(), &model::ParameterDoc::name);
      if (described != facts.doc.parameters.end()) {
        parameters += fmt::format("\n    {}: {}", function.parameters[i].name, described->text);
      }
    }
    if (!parameters.empty()) {
      parameters.insert(0, "Parameters:");
    }
    return docstring(paragraphs({facts.doc.brief, facts.doc.details, parameters, describe_results(function),
                                 "C: " + speller_.prototype(*facts.declaration, facts.name, c_names)}),
                     "    ");
  }

  std::string parameters_of(const surface::Function& function, CallForm form) const {
    Strings annotated;
    for (const auto& parameter : function.parameters) {
      if (!surface::is_left_out(parameter, form)) {
        annotated.push_back(fmt::format("{}: {}", parameter.name, input_type(parameter)));
      }
    }
    // Naming the stream changes nothing else about a call.
    for (const auto& parameter : function.parameters) {
      if (parameter.has(tables::parameter_flag::current_stream) && surface::is_left_out(parameter, form)) {
        annotated.push_back(fmt::format("*, {}: {} | None = None", parameter.name, input_type(parameter)));
      }
    }
    return join(annotated, ", ");
  }

  /// With defaults, for any choice among those that may be left out.
  std::string parameters_with_defaults(const surface::Function& function) const {
    Strings annotated;
    bool is_past_optional = false;
    for (const auto& parameter : function.parameters) {
      if (parameter.is_hidden()) {
        continue;
      }
      annotated.push_back(fmt::format("{}: {}", parameter.name, input_type(parameter)));
      if (surface::is_left_out(parameter, CallForm::without_counts)) {
        annotated.back() += " | None = None";
        is_past_optional = true;
      } else if (is_past_optional) {
        annotated.back() += " = ...";
      }
    }
    return join(annotated, ", ");
  }

  /// The shortest form comes first, and has the docstring.
  void write_function(const surface::Function& function, const std::string& name) {
    const std::vector<CallForm> forms = surface::distinct_forms(function);
    const char* const decorator = forms.size() > 1 ? "@_typing.overload\n" : "";
    text_ += "\n";
    for (auto form = forms.rbegin(); form != forms.rend(); ++form) {
      text_ +=
          fmt::format("{}def {}({}) -> {}:{}", decorator, name, parameters_of(function, *form),
                      result_type(function, *form), form == forms.rbegin() ? "\n" + function_doc(function) : " ...\n");
    }
    if (forms.size() > 1) {
      text_ += fmt::format("{}def {}({}) -> _typing.Any: ...\n", decorator, name, parameters_with_defaults(function));
    }
  }

  const surface::Module& module_;
  Speller speller_;
  std::set<std::string> exported_;
  /// The names that would hide a builtin somewhere in the stub.
  std::set<std::string> shadowing_;
  std::string text_;
};

} // namespace

std::string lowpp_stub(const surface::Module& module) { return StubWriter(module).write(); }

std::string loader_stub() {
  return fmt::format("# {}\n__cuda_major__: int\n\n"
                     "def is_available() -> bool: ...\n"
                     "def library_path() -> str: ...\n"
                     "def _inspect_function_pointers() -> dict[str, int]: ...\n"
                     "def _inspect_function_pointer(name: str, /) -> int: ...\n",
                     generated_notice);
}

std::string cy_stub() {
  return fmt::format("# {}\n__cuda_major__: int\n__pyx_capi__: dict[str, object]\n", generated_notice);
}

} // namespace orchestrate::emit
