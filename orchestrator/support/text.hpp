#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

/// Small helpers for strings, names, patterns and lists of strings.
namespace orchestrate {

using Strings = std::vector<std::string>;

/// Splits at any of `separators` and drops empty pieces.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& pieces, std::string_view separator);
std::string trim(std::string_view text);
std::string lower(std::string text);
std::string upper(std::string text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// The length of the terminal's colour code that the text starts with, or 0.
size_t colour_code_length(std::string_view text);
std::string without_colours(std::string_view text);

/// True for an ASCII identifier of C and Python.
bool is_identifier(std::string_view text);
bool is_number(std::string_view text);
bool is_python_keyword(std::string_view text);
/// Identifiers, none of them a keyword, joined by dots.
bool is_module_name(const std::string& text);

/// Shell-style matching with `*`, `?` and `[...]`; `|` separates alternatives.
bool matches(const std::string& pattern, const std::string& text);
bool matches_any(const Strings& patterns, const std::string& text);
/// For paths: a wildcard stays within one folder, and `**` stands for any number of them.
bool matches_path(const std::string& pattern, const std::string& path);
bool matches_any_path(const Strings& patterns, const std::string& path);
bool has_wildcard(std::string_view pattern);

/// "; did you mean 'x'?" for the nearest candidate, or "" when none is near.
std::string did_you_mean(std::string_view word, const Strings& candidates);

/// A command as a person would type it. For display only: nothing is run through a shell.
std::string display_command(const Strings& argv);

/// Splits a variable such as CXXFLAGS by the shell's quoting rules, with no expansion.
Strings split_words(std::string_view text);

template <typename Range, typename Item> bool contains(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

inline void append(Strings& to, const Strings& more) { to.insert(to.end(), more.begin(), more.end()); }

inline void append_unique(Strings& to, const std::string& item) {
  if (!contains(to, item)) {
    to.push_back(item);
  }
}

} // namespace orchestrate
