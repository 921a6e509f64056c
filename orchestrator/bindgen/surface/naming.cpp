#include "bindgen/surface/naming.hpp"

namespace orchestrate::model {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string with_words(const Recipe& recipe, std::string name) {
  // A replacement that ends in "_" splits only where a capital follows.
  for (const auto& [from, to] : recipe.words) {
    for (size_t at = name.find(from); at != std::string::npos; at = name.find(from, at)) {
      const size_t end = at + from.size();
      const size_t length =
          to.ends_with('_') && (end == name.size() || !is_upper(name[end])) ? to.size() - 1 : to.size();
      name.replace(at, from.size(), to, 0, length);
      at += length;
    }
  }
  return name;
}

/// Whether an enumerator's word begins at `at`. Names with underscores split only there.
bool starts_word(const std::string& name, size_t at) {
  if (at >= name.size()) {
    return false;
  }
  const bool after_lower = is_lower(name[at - 1]) && (is_upper(name[at]) || is_digit(name[at]));
  return name[at - 1] == '_' || (after_lower && is_lower(name[0]));
}

} // namespace

std::string snake_case(std::string_view name) {
  std::string split_name;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool ends_run = i > 0 && is_upper(name[i - 1]) && i + 1 < name.size() && is_lower(name[i + 1]);
    if (i > 0 && is_upper(name[i]) && (is_lower(name[i - 1]) || ends_run)) {
      split_name += '_';
    }
    split_name += name[i];
  }
  return lower(split_name);
}

std::string without_prefix(const std::string& name, const Strings& prefixes) {
  for (const auto& prefix : prefixes) {
    const size_t end = prefix.size();
    if (end == 0 || end >= name.size() || lower(name.substr(0, end)) != lower(prefix)) {
      continue;
    }
    const char last = name[end - 1];
    if (last == '_' || name[end] == '_' || is_upper(last) != is_upper(name[end])) {
      std::string rest = name.substr(name[end] == '_' ? end + 1 : end);
      return is_identifier(rest) ? rest : name;
    }
  }
  return name;
}

std::string unreserved(const std::string& name) { return is_python_keyword(name) ? name + "_" : name; }

std::string function_name(const Recipe& recipe, const std::string& c_name) {
  return unreserved(snake_case(with_words(recipe, without_prefix(c_name, recipe.prefixes))));
}

std::string parameter_name(const Recipe& recipe, const std::string& c_name) {
  // Leading double underscores would be mangled in a class, and mean positional-only in a stub.
  const std::string name = snake_case(with_words(recipe, c_name));
  const size_t start = name.starts_with("__") ? name.find_first_not_of('_') : 0;
  return unreserved(start == std::string::npos || is_digit(name[start]) ? "arg" + name : name.substr(start));
}

std::string class_name(const Recipe& recipe, const std::string& c_name) {
  // The scanner names an unnamed type "<record>__<field>".
  if (const size_t field = c_name.rfind("__"); field != std::string::npos && field > 0) {
    return class_name(recipe, c_name.substr(0, field)) + class_name({}, c_name.substr(field + 2));
  }
  const std::string stem =
      without_prefix(matches("?*_t|?*_st", c_name) ? c_name.substr(0, c_name.rfind('_')) : c_name, recipe.prefixes);
  Strings words = split(stem, "_");
  const auto is_version = [](const std::string& word) { return word[0] == 'v' && is_number(word.substr(1)); };
  const bool all_capitals =
      std::ranges::all_of(split(c_name, "_"), [&](auto& word) { return is_version(word) || upper(word) == word; });
  for (auto& word : words) {
    if (is_version(word)) {
      word.insert(0, "_");
      continue;
    }
    for (size_t i = word.size(); all_capitals && i-- > 1;) {
      if (!is_digit(word[i - 1])) {
        word[i] = lower(word.substr(i, 1))[0];
      }
    }
    word[0] = upper(word)[0];
  }
  const std::string name = join(words, "");
  return unreserved(is_identifier(name) ? name : c_name);
}

std::string shared_prefix(const Strings& names) {
  if (names.empty()) {
    return {};
  }
  for (size_t end = names[0].size(); end-- > 1;) {
    if (std::ranges::all_of(names, [&](const std::string& name) {
          return name.compare(0, end, names[0], 0, end) == 0 && starts_word(name, end) && !is_digit(name[end]) &&
                 name[end] != '_';
        })) {
      return names[0].substr(0, end);
    }
  }
  return {};
}

} // namespace orchestrate::model
