#include "support/text.hpp"

#include "support/error.hpp"

#include <fnmatch.h>

#include <cctype>
#include <numeric>
#include <set>

namespace orchestrate {
namespace {

constexpr std::string_view blanks = " \t\r\n";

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
    joined.append(i == 0 ? "" : separator).append(pieces[i]);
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

bool matches(const std::string& pattern, const std::string& text) {
  if (!has_wildcard(pattern)) {
    return pattern == text;
  }
  // fnmatch would stop at a NUL, so a byte that UTF-8 never holds stands for it.
  if (constexpr std::string_view nul("\0", 1);
      pattern.find(nul) != std::string::npos || text.find(nul) != std::string::npos) {
    return matches(replace_all(pattern, nul, "\xff"), replace_all(text, nul, "\xff"));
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
    // A final `**` needs a name to stand for, like any other part.
    if (part != "**" || &part == &parts.back()) {
      for (size_t i = names.size(); i > 0; --i) {
        reached[i] = reached[i - 1] && matches(part, names[i - 1]);
      }
      reached[0] = false;
    }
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

std::string did_you_mean(std::string_view word, const Strings& candidates) {
  const std::string wanted = lower(std::string(word));
  size_t best_distance = std::max<size_t>(2, word.size() / 3) + 1;
  const std::string* best = nullptr;
  for (const auto& candidate : candidates) {
    if (const size_t distance = edit_distance(wanted, lower(candidate)); distance < best_distance) {
      best_distance = distance;
      best = &candidate;
    }
  }
  return best ? fmt::format("; did you mean '{}'?", *best) : "";
}

std::string display_command(const Strings& argv) {
  Strings shown;
  for (const auto& word : argv) {
    const bool plain = !word.empty() && word.find_first_of(" \t\r\n\"'\\$`;&|<>()*?[]{}#") == std::string::npos;
    shown.push_back(plain ? word : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(shown, " ");
}

Strings split_words(std::string_view text) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (!quote && blanks.find(c) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) {
      words.emplace_back();
    }
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    if (quote && c == quote) {
      quote = 0;
    } else if (!quote && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == '\\' && i + 1 < text.size() && (!quote || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += text[++i];
    } else {
      words.back() += c;
    }
  }
  if (quote) {
    throw UsageError("the quote {} is never closed in: {}", quote, text);
  }
  return words;
}

} // namespace orchestrate
