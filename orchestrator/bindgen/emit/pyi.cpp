#include "bindgen/emit/cxx.hpp"
#include "bindgen/emit/definitions.hpp"
#include "bindgen/emit/emit.hpp"
#include "bindgen/emit/python.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

using model::Role;
using model::Scalar;
using FieldKind = model::Field::Kind;
namespace flag = tables::parameter_flag;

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

std::string paragraphs(Strings parts) {
  std::erase(parts, "");
  return join(parts, "\n\n");
}

class StubWriter {
public:
  explicit StubWriter(const model::Library& library) : library_(library) {
    for (const auto& definition : definitions(library)) {
      exported_.insert(definition.name);
    }
    for (const auto& function : library.functions) {
      exported_.insert(function.name);
      exported_.insert(function.aliases.begin(), function.aliases.end());
    }
    shadowing_ = exported_;
    for (const auto& record : library.records) {
      for (const auto& field : record.fields) {
        shadowing_.insert(field.name);
      }
    }
  }

  std::string write() {
    text_ = fmt::format("# {}\n{}\n__all__ = {}\n\n__cuda_major__: {}\n", generated_notice, imports,
                        python_list({exported_.begin(), exported_.end()}), builtin("int"));
    for (const auto& constant : library_.constants) {
      const auto kind = constant.kind;
      text_ += fmt::format("{}: _typing.Final[{}]\n", constant.name,
                           builtin(kind == c::Macro::Value::string     ? "str"
                                   : kind == c::Macro::Value::floating ? "float"
                                                                       : "int"));
    }
    for (const auto& made : library_.enums) {
      write_enum(made);
    }
    for (const auto& record : library_.records) {
      write_record(record);
    }
    if (const auto& status = library_.status) {
      text_ +=
          fmt::format("\nclass {}(_StatusError):\n    status: {}\n", status->exception, output_type(status->value));
      if (status->has_checker) {
        text_ += fmt::format("\ndef check_status(status: {}) -> None: ...\n", builtin("int"));
      }
    }
    for (const auto& function : library_.functions) {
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

  std::string output_type(const model::Value& value) const {
    if (!value.type.empty()) {
      return value.type;
    }
    switch (value.scalar) {
    case Scalar::boolean: return builtin("bool");
    case Scalar::float32:
    case Scalar::float64: return builtin("float");
    case Scalar::string: return builtin("str") + " | None";
    default: return builtin("int");
    }
  }

  std::string input_type(const model::Value& value) const {
    switch (value.scalar) {
    case Scalar::address: return "_types.Handle";
    case Scalar::string: return "_types.Text";
    case Scalar::record: return value.type + " | _types.Fields";
    default: return value.type.empty() ? output_type(value) : value.type + " | " + builtin("int");
    }
  }

  std::string input_type(const model::Parameter& parameter) const {
    switch (parameter.role) {
    case Role::pointer: return "_types.Pointer";
    case Role::text: return parameter.has(flag::nullable) ? "_types.Text | None" : "_types.Text";
    case Role::output:
    case Role::fill: return "_types.HostMemory";
    case Role::array:
      return fmt::format("_Sequence[{}] | _types.HostMemory | None",
                         parameter.value.scalar == Scalar::address ? "_types.Pointer" : input_type(parameter.value));
    case Role::callback: return fmt::format("_Callable[..., _typing.Any] | {} | None", builtin("int"));
    case Role::kernel_arguments: return "_Sequence[_typing.Any] | _types.Pointer";
    case Role::attribute: return parameter.optional() ? "_types.HostMemory" : "_typing.Any";
    default: return input_type(parameter.value);
    }
  }

  std::string output_type(const model::Parameter& parameter) const {
    if (parameter.role == Role::view || parameter.role == Role::attribute) {
      return "_typing.Any";
    }
    if (parameter.role != Role::fill || parameter.value.scalar == Scalar::record) {
      return output_type(parameter.value);
    }
    return parameter.has(flag::as_text)    ? builtin("str")
           : parameter.has(flag::as_bytes) ? builtin("bytes")
                                           : fmt::format("{}[{}]", builtin("list"), output_type(parameter.value));
  }

  std::string result_type(const model::Function& function, bool short_form) const {
    Strings types;
    if (returns_result(function)) {
      types.push_back(output_type(function.checks_status ? library_.status->value : function.result));
    }
    for (const auto* parameter : returned_parameters(function, short_form)) {
      types.push_back(output_type(*parameter));
    }
    return types.empty()       ? "None"
           : types.size() == 1 ? types[0]
                               : fmt::format("{}[{}]", builtin("tuple"), join(types, ", "));
  }

  void write_aliases(const std::string& name, const Strings& aliases) {
    for (const auto& alias : aliases) {
      text_ += fmt::format("{} = {}\n", alias, name);
    }
  }

  void write_enum(const model::Enum& made) {
    text_ += fmt::format("\nclass {}(_enum.{}):\n{}", made.name, made.is_flags ? "IntFlag" : "IntEnum",
                         docstring(paragraphs({made.doc.brief, "C: " + made.declaration.name}), "    "));
    for (const auto& member : made.members) {
      text_ += fmt::format("    {} = {}\n", member.name, member.value);
    }
    write_aliases(made.name, made.aliases);
    if (!made.dtype_function.empty()) {
      text_ += fmt::format("def {}(attr: {}) -> _typing.Any: ...\n", made.dtype_function, builtin("int"));
    }
  }

  /// What reading a field gives, and what it can be set to.
  std::pair<std::string, std::string> field_types(const model::Field& field) const {
    switch (field.kind) {
    case FieldKind::scalar:
    case FieldKind::record: return {output_type(field.value), input_type(field.value)};
    case FieldKind::array:
      return {field.value.scalar == Scalar::record ? field.value.type : "_types.Numbers",
              "_typing.Iterable[_typing.Any]"};
    case FieldKind::text: return {builtin("str"), builtin("str") + " | " + builtin("bytes")};
    case FieldKind::bytes: return {builtin("bytes"), "_types.Bytes"};
    case FieldKind::pointer:
      return {output_type(field.value),
              field.value.scalar == Scalar::string ? builtin("str") + " | _types.Pointer" : "_types.Pointer"};
    case FieldKind::callback: return {builtin("int"), "_Callable[..., _typing.Any] | _types.Pointer"};
    default: return {builtin("int"), "_Sequence[_typing.Any] | _types.Pointer"};
    }
  }

  void write_record(const model::Record& record) {
    text_ += fmt::format("\nclass {}(_Struct):\n{}", record.name,
                         docstring(paragraphs({record.doc.brief, "C: " + record.declaration.name}), "    "));
    std::string keywords;
    for (const auto& field : record.fields) {
      const auto [read, written] = field_types(field);
      keywords += fmt::format("{}, {}: {} = ...", keywords.empty() ? ", *" : "", field.name, written);
      text_ += read == written ? fmt::format("    {}: {}\n", field.name, read)
                               : fmt::format("    @{3}\n    def {0}(self) -> {1}: ...\n    @{0}.setter\n    def "
                                             "{0}(self, value: {2}) -> None: ...\n",
                                             field.name, read, written, builtin("property"));
    }
    text_ += fmt::format("    def __init__(self, _length: {} = 1, /{}) -> None: ...\n", builtin("int"), keywords);
    write_aliases(record.name, record.aliases);
    if (!record.dtype_name.empty()) {
      text_ += fmt::format("{}: _typing.Any\n", record.dtype_name);
    }
  }

  std::string function_doc(const model::Function& function) const {
    std::string arguments;
    Strings c_names;
    for (const auto& parameter : function.parameters) {
      c_names.push_back(parameter.c_name);
      const auto described =
          std::ranges::find(function.doc.parameters, parameter.c_name, &StringPairs::value_type::first);
      if (described != function.doc.parameters.end()) {
        arguments += fmt::format("\n    {}: {}", parameter.name, described->second);
      }
    }
    return docstring(paragraphs({function.doc.brief, function.doc.details,
                                 arguments.empty() ? "" : "Parameters:" + arguments, describe_results(function),
                                 "C: " + speller_.prototype(function.declaration, function.c_name, c_names)}),
                     "    ");
  }

  void write_function(const model::Function& function, const std::string& name) {
    Strings required;
    Strings all;
    Strings any_mix;
    const Strings shown = signature_parameters(function);
    for (const auto& parameter : function.parameters) {
      if (parameter.hidden()) {
        continue;
      }
      const bool has_default = shown[all.size()] != parameter.name;
      all.push_back(fmt::format("{}: {}", parameter.name, input_type(parameter)));
      any_mix.push_back(all.back() + (parameter.optional() ? " | None = None" : has_default ? " = ..." : ""));
      if (!parameter.optional()) {
        required.push_back(all.back());
      }
    }
    const bool overloaded = required != all;
    text_ += fmt::format("\n{}def {}({}) -> {}:\n{}", overloaded ? "@_typing.overload\n" : "", name,
                         join(required, ", "), result_type(function, true), function_doc(function));
    if (overloaded) {
      text_ += fmt::format(
          "@_typing.overload\ndef {0}({1}) -> {2}: ...\n@_typing.overload\ndef {0}({3}) -> _typing.Any: ...\n", name,
          join(all, ", "), result_type(function, false), join(any_mix, ", "));
    }
  }

  const model::Library& library_;
  Speller speller_{library_};
  std::set<std::string> exported_;
  std::set<std::string> shadowing_;
  std::string text_;
};

} // namespace

std::string lowpp_stub(const model::Library& library) { return StubWriter(library).write(); }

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
