// Turns Doxygen comments into plain text.

#include "bindgen/model/comments.hpp"

#include "support/quote.hpp"

#include <array>

namespace orchestrate::model {
namespace {

/// Paragraphs that begin so are cross-references or markup, of no use outside Doxygen.
constexpr std::array dropped_commands = {"sa", "see", "ingroup", "defgroup", "addtogroup", "file", "{", "}"};
/// These mark up words within a paragraph.
constexpr std::array inline_commands = {"p",   "c",    "e",       "a",    "b",       "em",
                                        "ref", "link", "endlink", "code", "endcode", "n"};

std::string without_markers(std::string line) {
  line = trim(line);
  if (line.ends_with("*/")) {
    line.erase(line.find_last_not_of('*', line.size() - 2) + 1);
  }
  if (line.starts_with('/') || line.starts_with('*')) {
    line.erase(0, line.find_first_not_of("/*!<"));
  }
  return trim(line);
}

/// "param" for `\param[in]` or `@param`, and "" for a word that is no command.
std::string command_of(const std::string& word) {
  if (word.size() < 2 || (word[0] != '\\' && word[0] != '@')) {
    return {};
  }
  return word.substr(1, word.find('[') - 1);
}

/// The words from `first` on, without their markup.
std::string prose(const Strings& words, size_t first) {
  Strings kept;
  for (size_t i = first; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string command = command_of(word);
    // As in `\param size - How large it is`.
    const bool is_separating_dash = first > 0 && i == first && word == "-";
    if (contains(inline_commands, command) || command.starts_with("note") || is_separating_dash) {
      continue;
    }
    const bool is_link = word.starts_with("::") || word.starts_with("(::");
    kept.push_back(is_link ? replace_all(word, "::", "") : word);
  }
  return join(kept, " ");
}

/// Lists of words. A blank line, a list item or a block command starts a new one.
std::vector<Strings> paragraphs_of(const std::string& text) {
  std::vector<Strings> paragraphs(1);
  // The added space keeps blank lines, which `split` would drop.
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
      // A direction may stand between the command and the name.
      const size_t name = words.size() > 1 && words[1].starts_with('[') ? 2 : 1;
      if (name < words.size()) {
        doc.parameters.push_back({.name = words[name], .text = prose(words, name + 1)});
      }
    } else if (command.starts_with("return") || command == "retval") {
      // The rest lists status codes, which says little about what the function does.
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
