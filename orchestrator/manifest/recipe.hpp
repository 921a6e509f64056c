#pragma once

#include "manifest/document.hpp"

#include <optional>

namespace orchestrate {

using StringPairs = std::vector<std::pair<std::string, std::string>>;

/// What a recipe says of the parameters or fields that a pattern names.
struct Annotation {
  enum class Kind {
    raw,
    returns,
    may_return,
    updates,
    reads,
    nullable,
    array,
    buffer,
    fill,
    view,
    callback,
    kernel_arguments,
    attribute,
    spare,
    binary,
    flexible,
  };

  Kind kind = Kind::raw;
  std::string target;
  Location location;
  /// The parameter that holds a length or a size, unless `extent` states it.
  std::string count = {};
  int64_t extent = 0;
  /// The output that tells how much was written.
  std::string written = {};
  /// A fill's size function, an attribute's key parameter, or a callback's lifetime.
  std::string detail = {};
  /// A filled `char` buffer is returned as `str`.
  bool text = false;
  /// An attribute's `count` is in items, not bytes.
  bool counts_items = false;
};

struct Rule {
  std::string pattern;
  Location location;
  /// The rule is for other versions too, so it may fit nothing.
  bool optional = false;
  std::string name;
  /// The reason to leave the declaration out.
  std::string skip;
};

struct FunctionRule : Rule {
  std::vector<Annotation> annotations;
  StringPairs parameter_names;
  std::optional<bool> release_gil;
  std::optional<bool> raises;
  Strings allowed_statuses;
};

struct EnumRule : Rule {
  std::optional<Strings> prefixes;
  StringPairs member_names;
  std::optional<bool> flags;
  /// Member pattern to the type of that attribute's value. Later entries win.
  StringPairs value_types;
  std::string dtype_function;
};

struct StructRule : Rule {
  std::vector<Annotation> annotations;
  StringPairs field_names;
  std::string initializer;
  /// Field to the macro, enumerator or number that it starts with.
  StringPairs defaults;
};

struct StatusRecipe {
  Location location;
  std::string type;
  /// The member that holds the code, when the type is a struct.
  std::string field;
  std::string message;
  std::string exception;
  Strings success;
};

/// One library for one CUDA major: a catalogue entry under the user's keys. docs/manifest.md
/// describes each field under its key.
struct Recipe {
  std::string name;
  Location location;
  /// Changes whenever any key does.
  std::string fingerprint;

  Strings headers;
  Strings toolkit_headers;
  Strings declared_in;
  Strings include_dirs;
  Strings defines;

  Strings sonames;
  std::string bundle;
  Strings preload;
  bool from_driver = false;
  bool soname_hides_major = false;
  Strings symbols;
  std::string proc_address_function;
  std::string proc_address_typedefs;
  std::string variant_define;
  std::string variant_variable;
  Strings conda_packages;
  Strings pip_packages;
  /// Empty where the library lies in the usual folder of NVIDIA's wheels.
  std::string wheel_folder;
  /// Empty where the recipe does not say, and so serves any major.
  std::vector<int> known_majors;
  std::string supported_version_function;

  Strings prefixes;
  StringPairs words;
  bool keep_versions = false;
  std::optional<StatusRecipe> status;
  Strings handles;
  Strings addresses;
  Strings infer;
  Strings constants = {"*"};

  std::vector<FunctionRule> functions;
  std::vector<EnumRule> enums;
  std::vector<StructRule> structs;

  /// The name that a linker knows the library by: "z" for libz.so.1. Empty if its soname has no such form.
  std::string link_name() const;
};

/// The names that `value-types` accepts. "[]" may follow, for a list.
const Strings& attribute_type_names();

Recipe read_recipe(const Node& table);

} // namespace orchestrate
