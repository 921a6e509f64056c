#pragma once

#include "bindgen/model/declarations.hpp"
#include "manifest/recipe.hpp"
#include "support/error.hpp"

#include <orchestrate/tables.h>

/// A library's declarations with its recipe applied. The emitters read this and nothing else.
namespace orchestrate::model {

using tables::Role;
using tables::Scalar;

/// A header comment, as plain text.
struct Doc {
  std::string brief;
  std::string details;
  /// C name to description.
  StringPairs parameters;
};

/// How a C value appears in Python.
struct Value {
  Scalar scalar = Scalar::none;
  /// The Python name of its enum or struct class, if it has one.
  std::string type = {};
};

/// tables::Parameter describes the fields that the two share.
struct Parameter {
  std::string c_name;
  std::string name;
  /// Null for a parameter that exists only in Python.
  c::TypeRef type;
  Role role = Role::value;
  Value value;
  uint8_t flags = 0;
  int count = -1;
  int written = -1;
  int key = -1;
  int64_t unit = 1;
  int64_t extent = 0;
  /// A fill's size function, by C name, or a callback's lifetime.
  std::string detail;
  /// The role comes from `infer`.
  bool guessed = false;
  /// The recipe or the type says what this pointer is for.
  bool explained = false;

  bool has(uint8_t flag) const { return (flags & flag) != 0; }
  bool hidden() const { return has(tables::parameter_flag::hidden); }
  bool optional() const { return has(tables::parameter_flag::optional); }
};

struct Lookup {
  Strings symbols;
  int version = 0;
};

struct Function {
  c::Function declaration;
  /// What C programs write. A macro may turn it into the declaration's name.
  std::string c_name;
  std::string name;
  Strings aliases;
  Doc doc;

  std::string base_name;
  Lookup usual;
  Lookup variant;
  /// The header's own definition is compiled in, and calls the functions in `needs`.
  bool is_wrapper = false;
  std::vector<size_t> needs;

  std::vector<Parameter> parameters;
  Value result;
  bool release_gil = true;
  bool checks_status = false;
  std::vector<int64_t> allowed_statuses;
};

struct EnumMember {
  std::string name;
  std::string value;
  /// The type of the attribute that this member selects, or "".
  std::string value_type;
};

struct Enum {
  c::Enum declaration;
  std::string name;
  Strings aliases;
  Doc doc;
  bool is_flags = false;
  std::vector<EnumMember> members;
  std::string dtype_function;
};

struct Field {
  enum class Kind { scalar, record, array, text, bytes, pointer, pointer_array, callback, kernel_arguments };

  c::Field declaration;
  std::string name;
  Kind kind = Kind::scalar;
  /// Of an element, for arrays.
  Value value;
  /// An array's lengths. A first length of 0 runs to the end of the memory.
  std::vector<int64_t> shape;
  /// For a pointer_array, the Python name of the field that holds its length.
  std::string count;
};

struct Record {
  c::Record declaration;
  std::string name;
  Strings aliases;
  Doc doc;
  std::vector<Field> fields;
  std::string initializer;
  /// C field name to C expression.
  StringPairs defaults;
  /// The module attribute that holds its NumPy dtype, or "".
  std::string dtype_name = {};
};

struct Constant {
  std::string c_name;
  std::string name;
  c::Macro::Value kind = c::Macro::Value::integer;
  std::string value;
};

struct Status {
  std::string exception;
  Value value;
  int64_t offset = 0;
  std::vector<int64_t> success;
  /// The Python name of the function that describes a status, or "".
  std::string message;
  /// Whether `check_status` is exported.
  bool has_checker = false;
};

struct Skipped {
  std::string kind;
  c::Declaration declaration;
  std::string reason;
};

struct Library {
  Recipe recipe;
  int cuda_major = 0;
  std::vector<Function> functions;
  std::vector<Enum> enums;
  std::vector<Record> records;
  std::vector<Constant> constants;
  std::optional<Status> status;
  /// Everything that was scanned, for the layers that keep C's names.
  c::Declarations declarations;
  std::vector<Skipped> skipped;
  /// Optional rules and annotations that fit nothing in this version.
  Strings unused;
};

/// `variant` is the scan under the recipe's variant define, if it has one. A rule that does not
/// fit the headers is a UsageError that names its place.
Library build(const Recipe& recipe, int cuda_major, c::Declarations declarations, const c::Declarations* variant);

/// The storage of a type, without its class.
Scalar scalar_of(const c::Type& type);

} // namespace orchestrate::model
