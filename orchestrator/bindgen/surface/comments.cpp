#include "bindgen/surface/comments.hpp"

#include "support/quote.hpp"

#include <array>

namespace orchestrate::model {
namespace {

/// Paragraphs that begin so are cross-references or markup, of no use outside Doxygen.
constexpr std::array dropped_commands = {"sa", "see", "ingroup", "defgroup", "addtogroup", "file", "{", "}"};
constexpr std::array inline_commands = {"p",   "c",    "e",       "a",    "b",       "em",
                                        "ref", "link", "endlink", "code", "endcode", "n"};

std::string without_markers(std::string line) {
  line = trim(line);
  if (line.ends_with("*/")) {
    line.erase(line.find_last_not_of('*', line.size() - 2) + 1);
  }
  const bool marked = line.starts_with('/') || line.starts_with('*');
  return trim(line.substr(marked ? std::min(line.find_first_not_of("/*!<"), line.size()) : 0));
}

std::string command_of(const std::string& word) {
  return word.size() > 1 && (word[0] == '\\' || word[0] == '@') ? word.substr(1, word.find('[') - 1) : "";
}

std::string prose(const Strings& words, size_t first) {
  Strings kept;
  for (size_t i = first; i < words.size(); ++i) {
    const std::string command = command_of(words[i]);
    if (!contains(inline_commands, command) && !command.starts_with("note") &&
        (i > first || first == 0 || words[i] != "-")) {
      kept.push_back(words[i].starts_with("::") || words[i].starts_with("(::") ? replace_all(words[i], "::", "")
                                                                               : words[i]);
    }
  }
  return join(kept, " ");
}

/// Lists of words. A blank line, a list item or a block command starts a new one.
std::vector<Strings> paragraphs_of(const std::string& text) {
  std::vector<Strings> paragraphs(1);
  for (const auto& line : split(replace_all(text, "\n", " \n"), "\n")) {
    const Strings words = split(without_markers(line), " ");
    const std::string command = words.empty() ? "" : command_of(words[0]);
    if (words.empty() || words[0] == "-" || (!command.empty() && !contains(inline_commands, command))) {
      paragraphs.emplace_back();
    }
    append(paragraphs.back(), words);
  }
  std::erase_if(paragraphs, [](const Strings& words) { return words.empty(); });
  return paragraphs;
}

} // namespace

Doc read_comment(std::string_view comment) {
  Doc doc;
  if (comment.empty()) {
    return doc;
  }
  std::string text = valid_utf8(comment);
  std::ranges::replace_if(text, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7f; }, ' ');
  Strings details;
  for (const Strings& words : paragraphs_of(text)) {
    const std::string command = command_of(words[0]);
    if (command == "param") {
      const size_t name = words.size() > 1 && words[1].starts_with('[') ? 2 : 1;
      if (name < words.size()) {
        doc.parameters.emplace_back(words[name], prose(words, name + 1));
      }
    } else if (command.starts_with("return") || command == "retval") {
      // The status codes that follow are no part of the Python function's result.
      break;
    } else if (!contains(dropped_commands, command)) {
      const std::string paragraph = prose(words, command == "brief" || command == "details" ? 1 : 0);
      if (doc.brief.empty()) {
        doc.brief = paragraph;
      } else if (!paragraph.empty()) {
        details.push_back(paragraph);
      }
    }
  }
  doc.details = join(details, "\n\n");
  return doc;
}

} // namespace orchestrate::model
