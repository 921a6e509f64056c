// Matches names and paths against wildcard patterns. text.hpp declares these.

#include "support/text.hpp"

#include <fnmatch.h>

namespace orchestrate {

bool matches(const std::string& pattern, const std::string& text) {
  if (!has_wildcard(pattern)) {
    return pattern == text;
  }
  // fnmatch would stop at a NUL, so a byte that UTF-8 never holds stands for it.
  constexpr std::string_view nul("\0", 1);
  if (pattern.find(nul) != std::string::npos || text.find(nul) != std::string::npos) {
    return matches(replace_all(pattern, nul, "\xff"), replace_all(text, nul, "\xff"));
  }
  if (pattern.find('|') == std::string::npos) {
    return fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
  }
  return std::ranges::any_of(split(pattern, "|"), [&](const std::string& alternative) {
    return fnmatch(alternative.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
  });
}

bool matches_any(const Strings& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return matches(pattern, text); });
}

bool matches_path(const std::string& pattern, const std::string& path) {
  const Strings names = split(path, "/");
  const Strings parts = split(pattern, "/");
  // Whether the parts so far can stand for the first i names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const auto& part : parts) {
    // The part takes one name. `**` may take none, unless it is the last.
    if (part != "**" || &part == &parts.back()) {
      for (size_t i = names.size(); i > 0; --i) {
        reached[i] = reached[i - 1] && matches(part, names[i - 1]);
      }
      reached[0] = false;
    }
    // `**` then takes any number more.
    if (part == "**") {
      std::fill(std::find(reached.begin(), reached.end(), true), reached.end(), true);
    }
  }
  return reached.back();
}

bool matches_any_path(const Strings& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return matches_path(pattern, path); });
}

bool has_wildcard(std::string_view pattern) { return pattern.find_first_of("*?[|") != std::string_view::npos; }

} // namespace orchestrate
