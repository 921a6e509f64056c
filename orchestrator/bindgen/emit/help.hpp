#pragma once

#include "bindgen/emit/handles.hpp"
#include "bindgen/emit/speller.hpp"

namespace orchestrate::emit {

/// What `help()`, the stub and the reference say about a module's functions.
class FunctionHelp {
public:
  struct Parameter {
    std::string name;
    /// "" if it exists only in Python.
    std::string c_name;
    std::string role;
    /// The header's, or "".
    std::string comment;
  };

  explicit FunctionHelp(const model::Library& library) : speller_(library.declarations), handles_(library) {}

  std::string prototype(const surface::Function& function) const;
  /// Those that are returned too.
  std::vector<Parameter> parameters(const surface::Function& function) const;

  /// All of it, in lines that fit a terminal.
  std::string text(const surface::Function& function) const;
  /// The same, in the form from which CPython takes `__text_signature__`.
  std::string docstring(const surface::Function& function) const;

private:
  Speller speller_;
  Handles handles_;
};

/// A header's comment as one paragraph.
std::string comment_text(const std::string& comment);
/// The comment on a class or a variable, in lines that fit a terminal. It ends with "C: " and the C name.
std::string declaration_help(const model::Doc& doc, const c::Declaration& declaration);
/// The same, with the comments on its members or fields, which have no docstrings of their own at run time.
std::string class_help(const surface::EnumClass& made);
std::string class_help(const surface::StructClass& made);

} // namespace orchestrate::emit
