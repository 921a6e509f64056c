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
  /// Of its enum or struct class, or "".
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
  /// The result is a status, and a failure raises the module's exception.
  bool raises = false;
};

struct EnumMember {
  const model::EnumMember* facts = nullptr;
  std::string name;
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
};

/// Throws NameClash if two declarations would have one name, and UsageError if a rule gives two members or fields one.
Module build(const model::Library& library);

} // namespace orchestrate::surface
