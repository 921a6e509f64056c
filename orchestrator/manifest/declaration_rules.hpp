#pragma once

#include "manifest/document.hpp"

#include <optional>

/// What a recipe says of a library's declarations. docs/manifest.md describes each field under its key.
/// Only the generator and the recipe's reader include this.
namespace orchestrate {

/// How long a library may keep a function pointer.
enum class CallbackLifetime { call, once, forever };

/// What a rule says of the parameters that a pattern names.
struct ParameterAnnotation {
  /// One for each key of a function's rule.
  enum class Kind {
    returns,
    may_return,
    updates,
    reads,
    spare,
    array,
    buffer,
    fill,
    view,
    attribute,
    callback,
    kernel_arguments,
    nullable,
    raw,
  };

  Kind kind = Kind::raw;
  /// The pattern.
  std::string target;
  Location location;

  /// A pattern for the parameter that holds the length, or "".
  std::string length_parameter;
  /// The number of items, where the rule states it; otherwise 0.
  int64_t stated_length = 0;
  /// A pattern for the output that tells how much was written, or "".
  std::string written_parameter;

  /// Of a fill: the function that tells its length, or "". `{name}` stands for the filling function.
  std::string size_function;
  /// Of a fill: it holds characters that end at a NUL.
  bool is_text = false;

  /// Of an attribute: a pattern for the enum parameter that selects it.
  std::string key_parameter;
  /// Of an attribute: its length counts items, not bytes.
  bool counts_items = false;

  /// Of a callback.
  CallbackLifetime lifetime = CallbackLifetime::forever;
};

/// What a rule says of the fields that a pattern names.
struct FieldAnnotation {
  enum class Kind { binary, flexible, kernel_arguments, array };

  Kind kind = Kind::binary;
  /// The pattern.
  std::string target;
  Location location;
  /// Of an array: the field that holds its length.
  std::string length_field;
};

struct Rename {
  /// A pattern for parameters and enum members, and an exact name for fields.
  std::string c_name;
  std::string name;
};

struct Rule {
  std::string pattern;
  Location location;
  /// The rule is for other versions too, so it may fit nothing.
  bool optional = false;
  std::string name;
  /// For the declaration's parameters, members or fields.
  std::vector<Rename> renames;
  /// The reason to leave the declaration out.
  std::string skip;
};

struct FunctionRule : Rule {
  std::vector<ParameterAnnotation> annotations;
  std::optional<bool> release_gil;
  std::optional<bool> raises;
  Strings allowed_statuses;
};

/// The type of the attributes that some members of an enum select.
struct ValueType {
  std::string member_pattern;
  /// A scalar's name. "[]" follows for a list.
  std::string type;
};

struct EnumRule : Rule {
  std::optional<Strings> prefixes;
  std::optional<bool> flags;
  /// Later entries win.
  std::vector<ValueType> value_types;
  std::string dtype_function;
};

struct FieldDefault {
  std::string field;
  /// A macro, an enumerator or a number.
  std::string value;
};

struct StructRule : Rule {
  std::vector<FieldAnnotation> annotations;
  std::string initializer;
  std::vector<FieldDefault> defaults;
};

struct StatusRule {
  Location location;
  std::string type;
  /// The member that holds the code, when the type is a struct.
  std::string field;
  std::string message;
  std::string exception;
  Strings success;
};

/// An entry of `words`.
struct WordReplacement {
  std::string from;
  std::string to;
};

/// An entry of `infer`: what a pointer must point to, to be taken for an output.
enum class Inference { handles, enums, sizes, numbers, strings, structs };

struct DeclarationRules {
  std::vector<WordReplacement> words;
  bool keep_versions = false;
  std::optional<StatusRule> status;
  Strings handles;
  Strings addresses;
  std::vector<Inference> infer;
  Strings constants = {"*"};

  std::vector<FunctionRule> functions;
  std::vector<EnumRule> enums;
  std::vector<StructRule> structs;
};

/// Takes these keys from a library's table, and leaves the rest.
DeclarationRules read_declaration_rules(TableReader& reader);

} // namespace orchestrate
