#pragma once

#include "bindgen/model/library.hpp"

#include <orchestrate/tables.h>

/// Python's view of a library, as its lowpp module shows it: the names, the classes, and how functions are
/// called. Each item points to the C facts that it shows, and repeats none of them. The model must outlive it.
namespace orchestrate::surface {

using tables::Role;
using tables::Scalar;

/// How a C value appears in Python.
struct Value {
  Scalar scalar = Scalar::none;
  /// Of its enum, struct or handle class, or "".
  std::string class_name;
};

struct Parameter {
  /// Null for a parameter that exists only in Python.
  const model::Parameter* facts = nullptr;
  std::string name;
  Role role = Role::value;
  Value value;
  /// Of tables::parameter_flag.
  uint16_t flags = 0;
  /// The position of the parameter that gives the length in a call. It may be one that exists only in Python.
  std::optional<size_t> length_parameter;

  bool has(uint16_t flag) const { return (flags & flag) != 0; }
  bool is_hidden() const { return has(tables::parameter_flag::hidden); }
  bool is_optional() const { return has(tables::parameter_flag::optional); }
};

struct Function {
  const model::Function* facts = nullptr;
  std::string name;
  Strings aliases;
  /// Those of C at their positions in C, and then those that exist only in Python.
  std::vector<Parameter> parameters;
  Value result;
  bool releases_gil = true;
  /// The result is a status, and a failure raises the module's exception. In the classic style it is returned instead.
  bool raises = false;
  bool is_private = false;
  /// As the classic style has it: it returns a tuple, which starts with a status if the library has any.
  bool returns_tuple = false;
  /// That status is the library's success, since the C result is none.
  bool leads_with_success = false;
};

struct EnumMember {
  const model::EnumMember* facts = nullptr;
  std::string name;
  Strings aliases;
  /// The type of the attribute that it selects, or "". A struct goes by its class's name.
  std::string value_type;
};

struct EnumClass {
  const model::Enum* facts = nullptr;
  std::string name;
  Strings aliases;
  std::vector<EnumMember> members;
  /// The function that gives the NumPy type of each member's attribute, or "".
  std::string dtype_function;
};

struct Field {
  const model::Field* facts = nullptr;
  std::string name;
  Value value;
  /// In the classic style, a pointer to structs or handles is a list of them, and `value` describes one.
  bool is_list = false;
};

/// In the classic style, a typedef of an integer or of a pointer that leads to nothing that Python can see.
struct HandleClass {
  std::string name;
  Scalar scalar = Scalar::none;
  /// Handles are of one kind, and can be equal, if they have the same here: "CUstream_st" for `cudaStream_t` too.
  std::string c_type;
};

struct StructClass {
  const model::Record* facts = nullptr;
  std::string name;
  Strings aliases;
  /// At the same positions as in the model.
  std::vector<Field> fields;
  /// The module attribute that holds its NumPy dtype, or "".
  std::string dtype_name;
};

struct Constant {
  const model::Constant* facts = nullptr;
  std::string name;
};

struct Variable {
  const model::Variable* facts = nullptr;
  /// Its name is the variable's.
  Field field;
};

/// What a failing status raises.
struct Exception {
  const model::Status* facts = nullptr;
  std::string name;
  Value status;
  /// The function that describes a status, or "".
  std::string message_function;
  /// The function that raises this for a status from elsewhere, or "".
  std::string check_function;
  /// By the C declaration of each failure, the subclass for it.
  std::vector<std::pair<const c::Enumerator*, std::string>> subclasses;
};

/// A further name for something in the module.
struct Alias {
  std::string name;
  std::string target;
};

/// Each list is in the model's order, and no two items share a name.
struct Module {
  const model::Library& library;
  std::vector<Function> functions;
  std::vector<EnumClass> enums;
  std::vector<StructClass> structs;
  std::vector<Constant> constants;
  std::vector<Variable> variables;
  std::optional<Exception> exception;
  std::vector<HandleClass> handles;
  std::vector<Alias> aliases;

  bool is_classic() const { return library.recipe.style == Style::classic; }
};

/// Throws NameClash if two declarations would have one name, and UsageError if a rule gives two members or fields one.
Module build(const model::Library& library);

} // namespace orchestrate::surface
