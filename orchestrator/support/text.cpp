// Splitting, joining and classifying text.

#include "support/text.hpp"

#include <fmt/core.h>

#include <cctype>
#include <numeric>
#include <set>
#include <utility>

namespace orchestrate {
namespace {

constexpr std::string_view blanks = " \t\r\n";

/// Levenshtein's distance. `row[j]` is the distance from the letters of `a` so far to the first j of `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

} // namespace

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) {
      pieces.emplace_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
  std::string joined;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) {
      joined += separator;
    }
    joined += pieces[i];
  }
  return joined;
}

std::string trim(std::string_view text) {
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) {
    return {};
  }
  return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string lower(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

std::string upper(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

size_t colour_code_length(std::string_view text) {
  const size_t letter = text.starts_with("\x1b[") ? text.find_first_not_of("0123456789;", 2) : std::string_view::npos;
  return letter == std::string_view::npos ? 0 : letter + 1;
}

std::string without_colours(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const size_t code = colour_code_length(text);
    plain += text.substr(0, code > 0 ? 0 : 1);
    text.remove_prefix(std::max<size_t>(code, 1));
  }
  return plain;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_number(text.substr(0, 1)) &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_python_keyword(std::string_view text) {
  static const std::set<std::string_view> keywords = {
      "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
      "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
      "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
      "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
  return keywords.contains(text);
}

bool is_module_name(const std::string& text) {
  const Strings parts = split(text, ".");
  const auto usable = [](const std::string& part) { return is_identifier(part) && !is_python_keyword(part); };
  return !parts.empty() && join(parts, ".") == text && std::ranges::all_of(parts, usable);
}

std::string did_you_mean(std::string_view word, const Strings& candidates) {
  const std::string wanted = lower(std::string(word));
  const size_t most_edits = std::max<size_t>(2, word.size() / 3);
  size_t best_distance = most_edits + 1;
  const std::string* best = nullptr;
  for (const auto& candidate : candidates) {
    if (const size_t distance = edit_distance(wanted, lower(candidate)); distance < best_distance) {
      best_distance = distance;
      best = &candidate;
    }
  }
  if (!best) {
    return "";
  }
  return fmt::format("; did you mean '{}'?", *best);
}

} // namespace orchestrate
