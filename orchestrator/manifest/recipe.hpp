#pragma once

#include "manifest/features.hpp"
#include "manifest/platform.hpp"
#include "manifest/style.hpp"

#include <memory>

namespace orchestrate {

struct DeclarationRules;
struct TargetSettings;

/// How to find, load and package one library for one CUDA major: a catalogue entry under the user's keys.
/// docs/manifest.md describes each field under its key.
struct Recipe {
  std::string name;
  Location location;
  /// Changes whenever any key does.
  std::string fingerprint;
  Condition when;
  /// How it is built. Null unless it has `sources`.
  std::shared_ptr<const TargetSettings> target;

  Strings headers;
  Strings include_first;
  Strings toolkit_headers;
  Strings declared_in;
  Strings include_dirs;
  Strings defines;

  /// Never empty. With `soname = false` it holds a name that no file has.
  Strings sonames;
  bool lacks_soname = false;
  std::string bundle;
  Strings preload;
  /// Of a library that is not built here.
  Strings library_dirs;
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
  /// Likewise.
  std::vector<Platform> known_platforms;
  std::string supported_version_function;

  Style style = Style::pythonic;
  bool keeps_comments = true;
  /// The path of a resource whose functions the lowpp module gains, or "".
  std::string supplement;
  /// The module whose names the lowpp module gains, or "".
  std::string additions;
  /// A .pxd's module, with patterns for the C types that it declares in our place.
  struct TypeSource {
    Location location;
    std::string module;
    Strings patterns;
  };
  std::vector<TypeSource> types_from;

  Strings prefixes;
  /// What the recipe says of the library's declarations. Never null in a recipe that was read. Only the
  /// generator looks inside, through declaration_rules.hpp.
  std::shared_ptr<const DeclarationRules> rules;

  std::string link_name() const { return link_name_of(sonames.front()); }
  bool exists_for(Platform platform) const { return known_platforms.empty() || contains(known_platforms, platform); }
  /// Fails, with the remedy, unless the library exists there and the recipe names its file.
  void require_platform(Platform platform) const;
};

/// A library with `sources` exports a function of this name, which gives the CUDA runtime's words for a status.
inline constexpr const char* status_text_function = "orchestrate_status_text";

Recipe read_recipe(const Node& table);

} // namespace orchestrate
