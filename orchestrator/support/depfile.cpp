// Reads and writes depfiles. One is a make rule, `target: file file ...`, in which a backslash continues
// a line, `\#` is `#` and `$$` is `$`. Backslashes are themselves escaped only before a blank: there
// they stand doubled, and an odd one makes the blank a part of the name.

#include "support/depfile.hpp"

namespace orchestrate {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

} // namespace

Strings parse_depfile(std::string_view text) {
  // The end of the text counts as the end of a line.
  const auto at = [&](size_t index) { return index < text.size() ? text[index] : '\n'; };
  Strings files;
  std::string word;
  bool past_target = false;
  const auto end_word = [&] {
    if (past_target && !word.empty()) {
      files.push_back(word);
    }
    word.clear();
  };

  size_t i = 0;
  while (at(i) != '\n') {
    const char c = at(i);
    const char next = at(i + 1);
    const size_t backslashes = std::min(text.find_first_not_of('\\', i), text.size()) - i;
    if (backslashes > 0 && is_blank(at(i + backslashes))) {
      word.append(backslashes / 2, '\\');
      i += backslashes;
      if (backslashes % 2 == 1) {
        word += at(i++);
      }
    } else if ((c == '\\' && next == '#') || (c == '$' && next == '$')) {
      word += next;
      i += 2;
    } else if (c == '\\' && next == '\n') {
      end_word();
      i += 2;
    } else if (c == ':' && !past_target && (next == ' ' || next == '\n' || next == '\\')) {
      end_word();
      past_target = true;
      ++i;
    } else if (is_blank(c)) {
      end_word();
      ++i;
    } else {
      word += c;
      ++i;
    }
  }
  end_word();
  return files;
}

std::string write_depfile(const Strings& files) {
  std::string text = "output:";
  for (const auto& file : files) {
    text += " \\\n ";
    size_t backslashes_before = 0;
    for (const char c : file) {
      if (is_blank(c)) {
        text.append(backslashes_before + 1, '\\');
      } else if (c == '#') {
        text += '\\';
      } else if (c == '$') {
        text += '$';
      }
      text += c;
      backslashes_before = c == '\\' ? backslashes_before + 1 : 0;
    }
  }
  return text + "\n";
}

} // namespace orchestrate
