#pragma once

#include "manifest/declaration_rules.hpp"

/// Finds the words in C names, for the guesses that go by them and for surfaces that make names of them.
namespace orchestrate::model {

inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Drops the first of `prefixes` that the name starts with at a word boundary, in any case. The
/// name stays whole if what is left could not be an identifier.
std::string without_prefix(const std::string& name, const Strings& prefixes);

/// Applies a recipe's `words`, which respell what `snake_case` would split wrongly.
std::string respelled(std::string name, const std::vector<WordReplacement>& words);

/// The words in lower case, with underscores between them. Splits lower-to-upper, and before the last capital
/// of a run that lower case follows. Never splits after a digit.
std::string snake_case(std::string_view name);

} // namespace orchestrate::model
