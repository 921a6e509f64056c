#pragma once

#include "bindgen/model/words.hpp"

namespace orchestrate::surface {

/// Turns C names into Python names, where no rule gives one. docs/generated-api.md states the rules for users.
struct Naming {
  /// The recipe's `prefix` and `words`.
  Strings prefixes;
  std::vector<WordReplacement> words;
  /// The classic style changes only the names that Python cannot have.
  bool keeps_c_names = false;

  static bool can_name_member(const std::string& name);

  std::string function_name(const std::string& c_name) const;
  std::string parameter_name(const std::string& c_name) const;
  std::string field_name(const std::string& c_name) const;
  std::string class_name(const std::string& c_name) const;
  std::string constant_name(const std::string& c_name) const;
  /// As a constant if it is in capitals, and otherwise as a function.
  std::string variable_name(const std::string& c_name) const;
  /// Drops the first of `enum_prefixes` that leaves an identifier, or else one of the library's.
  std::string member_name(const std::string& c_name, const Strings& enum_prefixes) const;
};

/// The leading words that all the names share, short of any name's last word. A last word is
/// given back if a digit would otherwise lead.
std::string shared_prefix(const Strings& names);

} // namespace orchestrate::surface
