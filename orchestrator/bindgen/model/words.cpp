// Splits C names into words.

#include "bindgen/model/words.hpp"

namespace orchestrate::model {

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

std::string respelled(std::string name, const std::vector<WordReplacement>& words) {
  for (const auto& word : words) {
    for (size_t at = name.find(word.from); at != std::string::npos; at = name.find(word.from, at)) {
      const size_t end = at + word.from.size();
      const bool capital_follows = end < name.size() && is_upper(name[end]);
      // A replacement that ends in "_" splits only where a capital follows.
      std::string_view replacement = word.to;
      if (replacement.ends_with('_') && !capital_follows) {
        replacement.remove_suffix(1);
      }
      name.replace(at, word.from.size(), replacement);
      at += replacement.size();
    }
  }
  return name;
}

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

} // namespace orchestrate::model
