#pragma once

#include "manifest/recipe.hpp"

/// C names to Python names. docs/generated-api.md states the rules for users.
namespace orchestrate::model {

/// Splits lower-to-upper, and before the last capital of a run that lower case follows. Never
/// splits after a digit.
std::string snake_case(std::string_view name);

/// Drops the first of `prefixes` that the name starts with at a word boundary, in any case. The
/// name stays whole if what is left could not be an identifier.
std::string without_prefix(const std::string& name, const Strings& prefixes);

/// Adds an underscore to a Python keyword.
std::string unreserved(const std::string& name);

std::string function_name(const Recipe& recipe, const std::string& c_name);
std::string parameter_name(const Recipe& recipe, const std::string& c_name);
std::string class_name(const Recipe& recipe, const std::string& c_name);

/// The leading words that all the names share, short of any name's last word. A last word is
/// given back if a digit would otherwise lead.
std::string shared_prefix(const Strings& names);

} // namespace orchestrate::model
