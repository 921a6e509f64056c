// Writes the .pyi stubs of the three layers, for type checkers and editors.

#include "bindgen/emit/definitions.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/help.hpp"
#include "bindgen/emit/overloads.hpp"
#include "bindgen/emit/python_literals.hpp"
#include "bindgen/emit/stub_types.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

constexpr std::string_view imports = R"(import builtins as _builtins
import typing as _typing
from collections.abc import Callable as _Callable
from collections.abc import Iterable as _Iterable
from collections.abc import Sequence as _Sequence
from typing import Literal as _Literal

from ._internal import _types
from ._internal._definitions import StatusError as _StatusError
from ._internal._structs import Struct as _Struct
)";

constexpr std::string_view classic_imports = R"(from ._internal._classic import Handle as _Handle
from ._internal._classic_structs import ClassicStruct as _ClassicStruct
)";

/// With every quote and backslash escaped, no text can end the string.
std::string docstring(const std::string& text, const std::string& indent) {
  const std::string escaped = replace_all(replace_all(trim(text), "\\", "\\\\"), "\"", "\\\"");
  return fmt::format("{0}\"\"\"{1}\"\"\"\n", indent,
                     replace_all(replace_all(escaped, "\n", "\n" + indent), indent + "\n", "\n"));
}

std::set<std::string> exported_names(const surface::Module& module) {
  std::set<std::string> names;
  for (const auto& definition : definitions(module)) {
    names.insert(definition.name);
  }
  for (const auto& function : module.functions) {
    if (!function.is_private) {
      names.insert(function.name);
    }
    names.insert(function.aliases.begin(), function.aliases.end());
  }
  return names;
}

std::set<std::string> with_unexported_names(std::set<std::string> names, const surface::Module& module) {
  for (const auto& variable : module.variables) {
    names.insert(variable.field.name);
  }
  for (const auto& made : module.enums) {
    for (const auto& member : made.members) {
      names.insert(member.name);
    }
  }
  for (const auto& made : module.structs) {
    for (const auto& field : made.fields) {
      names.insert(field.name);
    }
  }
  return names;
}

class StubWriter {
public:
  explicit StubWriter(const surface::Module& module)
      : module_(module), exported_(exported_names(module)), types_(module, with_unexported_names(exported_, module)),
        help_(module.library) {}

  std::string write() {
    text_ = fmt::format("# {}\n{}\n__all__ = {}\n\n__cuda_major__: {}\n", generated_notice, imports,
                        python_list({exported_.begin(), exported_.end()}), types_.builtin("int"));
    if (module_.is_classic()) {
      text_ += fmt::format("\n{}\ndef sizeof(objType: {}) -> {}: ...\n", classic_imports, types_.builtin("type"),
                           types_.builtin("int"));
    }
    if (const std::string supplement = supplement_module(module_.library.recipe); !supplement.empty()) {
      text_ += fmt::format("\nfrom ._internal.{} import *\n\n", supplement);
    }
    if (const std::string& additions = module_.library.recipe.additions; !additions.empty()) {
      // In a stub, this form exports what it imports.
      text_ += fmt::format("\nfrom {} import *\n\n", additions);
    }
    for (const auto& constant : module_.constants) {
      text_ += fmt::format("{}: _typing.Final[{}]\n", constant.name, types_.of_constant(*constant.facts));
    }
    for (const auto& made : module_.enums) {
      write_enum(made);
    }
    for (const auto& made : module_.handles) {
      text_ += fmt::format("\nclass {}(_Handle): ...\n", made.name);
    }
    for (const auto& made : module_.structs) {
      write_struct(made);
    }
    for (const auto& variable : module_.variables) {
      write_variable(variable);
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
    for (const auto& alias : module_.aliases) {
      write_aliases(alias.target, {alias.name});
    }
    return text_;
  }

private:
  /// Editors show it for the member or field before it.
  void write_comment(const std::string& comment) {
    if (const std::string text = comment_text(comment); !text.empty()) {
      text_ += docstring(text, "    ");
    }
  }

  void write_variable(const surface::Variable& variable) {
    const model::Variable& facts = *variable.facts;
    text_ += fmt::format("\n{}: {}\n{}", variable.field.name, types_.of_variable(variable),
                         docstring(declaration_help(facts.doc, *facts.declaration), ""));
  }

  void write_aliases(const std::string& name, const Strings& aliases) {
    for (const auto& alias : aliases) {
      text_ += fmt::format("{} = {}\n", alias, name);
    }
  }

  void write_enum(const surface::EnumClass& made) {
    text_ += fmt::format("\nclass {}(_types.{}):\n{}", made.name,
                         made.facts->is_flags && !module_.is_classic() ? "IntFlag" : "IntEnum",
                         docstring(declaration_help(made.facts->doc, *made.facts->declaration), "    "));
    for (const auto& member : made.members) {
      text_ += fmt::format("    {} = {}\n", member.name, member.facts->declaration->value);
      write_comment(member.facts->declaration->comment);
      for (const auto& alias : member.aliases) {
        text_ += fmt::format("    {} = {}\n", alias, member.name);
      }
    }
    // This tells its members from those of other enums; see `_types.pyi`.
    if (std::ranges::count(made.members, "denominator", &surface::EnumMember::name) == 0) {
      text_ += fmt::format("    @{}\n    def denominator(self) -> _Literal[{}]: ...  # type: ignore[override]\n",
                           types_.builtin("property"), quote(made.facts->declaration->name));
    }
    write_aliases(made.name, made.aliases);
    if (!made.dtype_function.empty()) {
      text_ += fmt::format("def {}(attr: {}) -> _typing.Any: ...\n", made.dtype_function,
                           types_.taken({.scalar = surface::Scalar::int32, .class_name = made.name}, nullptr));
    }
  }

  void write_struct(const surface::StructClass& made) {
    text_ += fmt::format("\nclass {}({}):\n{}", made.name, module_.is_classic() ? "_ClassicStruct" : "_Struct",
                         docstring(declaration_help(made.facts->doc, *made.facts->declaration), "    "));
    std::string length = "_length";
    while (std::ranges::count(made.fields, length, &surface::Field::name) > 0) {
      length += '_';
    }
    Strings parameters = {"self", length + ": _types.Int = 1", "/"};
    if (!made.fields.empty()) {
      parameters.emplace_back("*");
    }
    for (const auto& field : made.fields) {
      const FieldTypes types = types_.of_field(field);
      text_ += fmt::format("    {}: _types.Field[{}, {}]{}\n", field.name, types.read, types.written,
                           field.name == "ptr" ? "  # type: ignore[assignment]" : "");
      write_comment(field.facts->declaration->comment);
      parameters.push_back(fmt::format("{}: {} = ...", field.name, types.written));
    }
    if (!module_.is_classic()) {
      text_ += fmt::format("    def __init__({}) -> None: ...\n", join(parameters, ", "));
    }
    write_aliases(made.name, made.aliases);
    if (!made.dtype_name.empty()) {
      text_ += fmt::format("{}: _typing.Any\n", made.dtype_name);
    }
  }

  void write_exception(const surface::Exception& exception) {
    text_ += fmt::format("\nclass {}(_StatusError):\n    status: {}\n", exception.name,
                         types_.given(exception.status, nullptr));
    for (const auto& [status, name] : exception.subclasses) {
      text_ += fmt::format("\nclass {}({}): ...\n", name, exception.name);
    }
    if (!exception.check_function.empty()) {
      text_ += fmt::format("\ndef {}(status: {}) -> None: ...\n", exception.check_function,
                           types_.taken(exception.status, nullptr));
    }
  }

  /// The first overload has the docstring.
  void write_function(const surface::Function& function, const std::string& name) {
    const Strings signatures = overloads(function, types_);
    text_ += "\n";
    for (size_t i = 0; i < signatures.size(); ++i) {
      text_ += fmt::format("{}def {}{}:{}", signatures.size() > 1 ? "@_typing.overload\n" : "", name, signatures[i],
                           i == 0 ? "\n" + docstring(help_.text(function), "    ") : " ...\n");
    }
  }

  const surface::Module& module_;
  std::set<std::string> exported_;
  StubTypes types_;
  FunctionHelp help_;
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
