#pragma once

#include "manifest/document.hpp"

#include <memory>

namespace orchestrate {

struct DeclarationRules;

/// How to find, load and package one library for one CUDA major: a catalogue entry under the user's keys.
/// docs/manifest.md describes each field under its key.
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
  /// What the recipe says of the library's declarations. Never null in a recipe that was read. Only the
  /// generator looks inside, through declaration_rules.hpp.
  std::shared_ptr<const DeclarationRules> rules;

  /// The name that a linker knows the library by: "z" for libz.so.1. Empty if its soname has no such form.
  std::string link_name() const;
};

Recipe read_recipe(const Node& table);

} // namespace orchestrate
