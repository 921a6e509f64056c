// Goes between a list of words and the way a shell spells it. text.hpp declares these.

#include "support/error.hpp"
#include "support/text.hpp"

namespace orchestrate {
namespace {

/// Appends what stands between the quote at `start` and its match, and returns where that match is.
size_t read_quoted(std::string_view text, size_t start, std::string& word) {
  const char mark = text[start];
  for (size_t i = start + 1; i < text.size(); ++i) {
    if (text[i] == mark) {
      return i;
    }
    const std::string_view pair = text.substr(i, 2);
    if (mark == '"' && (pair == R"(\")" || pair == R"(\\)")) {
      ++i;
    }
    word += text[i];
  }
  throw UsageError("the quote {} is never closed in: {}", mark, text);
}

} // namespace

std::string display_command(const Strings& argv) {
  Strings shown;
  for (const auto& word : argv) {
    const bool plain = !word.empty() && word.find_first_of(" \t\r\n\"'\\$`;&|<>()*?[]{}#") == std::string::npos;
    shown.push_back(plain ? word : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(shown, " ");
}

Strings split_words(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n";
  Strings words;
  bool in_word = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (separators.find(c) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!in_word) {
      words.emplace_back();
      in_word = true;
    }
    if (c == '"' || c == '\'') {
      i = read_quoted(text, i, words.back());
    } else if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else {
      words.back() += c;
    }
  }
  return words;
}

} // namespace orchestrate
