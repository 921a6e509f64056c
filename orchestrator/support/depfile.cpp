#include "support/depfile.hpp"

namespace orchestrate {

namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

} // namespace

Strings parse_depfile(std::string_view text) {
  Strings files;
  std::string word;
  bool past_target = false;
  for (size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : '\n';
    const char next = i + 1 < text.size() ? text[i + 1] : '\n';
    const size_t past_backslashes = std::min(text.find_first_not_of('\\', i), text.size());
    if (c == '\\' && past_backslashes < text.size() && is_blank(text[past_backslashes])) {
      // Before a blank, backslashes stand doubled, and an odd one makes the blank a part of the name.
      const size_t count = past_backslashes - i;
      word.append(count / 2, '\\').append(count % 2, text[past_backslashes]);
      i += count + count % 2 - 1;
    } else if ((c == '\\' && next == '#') || (c == '$' && next == '$')) {
      word += text[++i];
    } else if (c == ':' && !past_target && (next == ' ' || next == '\n' || next == '\\')) {
      past_target = true;
      word.clear();
    } else if (is_blank(c) || c == '\n' || (c == '\\' && next == '\n')) {
      if (past_target && !word.empty()) {
        files.push_back(word);
      }
      word.clear();
      if (c == '\n') {
        break;
      }
      i += c == '\\' ? 1 : 0;
    } else {
      word += c;
    }
  }
  return files;
}

std::string write_depfile(const Strings& files) {
  std::string text = "output:";
  for (const auto& file : files) {
    text += " \\\n ";
    size_t backslashes = 0;
    for (const char c : file) {
      text.append(is_blank(c) ? backslashes + 1 : c == '#' ? 1 : 0, '\\').append(c == '$' ? 2 : 1, c);
      backslashes = c == '\\' ? backslashes + 1 : 0;
    }
  }
  return text + "\n";
}

} // namespace orchestrate
