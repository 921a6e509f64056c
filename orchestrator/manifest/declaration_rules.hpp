#pragma once

#include "manifest/document.hpp"
#include "manifest/parameter_annotations.hpp"

#include <optional>

/// What a recipe says of a library's declarations. docs/manifest.md describes each field under its key.
/// Only the generator and the recipe's reader include this.
namespace orchestrate {

/// What a rule says of the fields that a pattern names.
struct FieldAnnotation {
  enum class Kind { binary, flexible, record_array, kernel_arguments, array };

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

/// An entry of a table from patterns to the text that takes the place of what they match.
struct Replacement {
  std::string pattern;
  std::string text;
  Location location;

  /// A final `*` of the text stands for what follows the pattern's fixed start.
  std::string applied_to(const std::string& matched) const;
};

struct FunctionRule : Rule {
  std::optional<bool> is_private;
  std::vector<Replacement> cython_types;
  std::vector<ParameterAnnotation> annotations;
  std::optional<bool> release_gil;
  std::optional<bool> raises;
  std::optional<bool> negative_fails;
  Strings allowed_statuses;
  /// From `stream`: true for a parameter's name, which is among the annotations.
  std::optional<bool> has_stream;
};

/// The type of the attributes that some members of an enum select.
struct ValueType {
  std::string member_pattern;
  /// A scalar's name, or a struct's. "[]" follows for a list.
  std::string type;
  Location location;
};

struct EnumRule : Rule {
  std::optional<Strings> prefixes;
  std::optional<bool> flags;
  /// Later entries win.
  std::vector<ValueType> value_types;
  std::string dtype_function;
  std::vector<Replacement> aliases;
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
  static constexpr const char* cuda_type = "cudaError_t";

  Location location;
  std::string type;
  /// The member that holds the code, when the type is a struct.
  std::string field;
  std::string message;
  std::string exception;
  Strings success;
  /// The status that asks for more room, or "".
  std::string too_small;
  bool has_subclasses = false;
  /// Of the exception's text, or "" for the usual one.
  std::string format;
  /// Nobody wrote it, so it is no mistake if no function returns the type.
  bool is_assumed = false;
};

/// How to ask a library whether it looks for scalars on the host or on the device.
struct PointerModeRule {
  Location location;
  std::string function;
  /// The enumerator that means the host.
  std::string host;
};

/// An entry of `words`.
struct WordReplacement {
  std::string from;
  std::string to;
};

/// An entry of the library's `aliases`, or of `macro-enums`.
struct NewName {
  std::string name;
  /// A name in the module, or a pattern for macros.
  std::string meaning;
  Location location;

  /// The catalogue is for other versions too.
  bool is_optional() const { return location.origin == Location::Origin::catalogue; }
};

/// An entry of `infer`: what a pointer must point to, to be taken for an output.
enum class Inference { handles, enums, sizes, numbers, strings, structs };

struct DeclarationRules {
  std::vector<WordReplacement> words;
  bool keep_versions = false;
  std::vector<NewName> aliases;
  std::vector<NewName> macro_enums;
  std::optional<StatusRule> status;
  std::optional<PointerModeRule> pointer_mode;
  Strings handles;
  Strings addresses;
  std::vector<Inference> infer;
  /// It is the catalogue's, where every parameter that it reaches has been looked at.
  bool is_infer_checked = false;
  Strings constants = {"*"};
  /// A function that takes memory and one CUDA stream gets `stream` with no rule.
  bool finds_streams = false;

  std::vector<FunctionRule> functions;
  std::vector<EnumRule> enums;
  std::vector<StructRule> structs;
};

/// A pattern's first alternative, up to its first wildcard.
std::string fixed_start_of(const std::string& pattern);

/// Takes these keys from a library's table, and leaves the rest.
DeclarationRules read_declaration_rules(TableReader& reader);

} // namespace orchestrate
