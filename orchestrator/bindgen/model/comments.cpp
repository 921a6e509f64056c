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
    if (word.starts_with("::") || word.starts_with("(::")) {
      // Only the first pair of colons marks a link.
      kept.push_back(std::string(word).erase(word.find("::"), 2));
    } else {
      kept.push_back(command == "deprecated" ? "Deprecated:" : word);
    }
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

std::string printable(std::string_view comment) {
  constexpr const char* no_break_space = "\u00a0";
  std::string text = replace_all(valid_utf8(comment), no_break_space, " ");
  text = replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  std::ranges::replace_if(text, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7f; }, ' ');
  return text;
}

/// Takes a tag such as `[in, out]`, `(output)`, `OUT` or `in:` from the start of the text.
ParameterDoc::Direction take_direction(std::string& text) {
  using enum ParameterDoc::Direction;
  const bool is_bracketed = matches("[[(]*", text);
  const size_t end = std::min(text.find_first_of(is_bracketed ? "])" : " :"), text.size());
  const std::string tag = text.substr(0, end);
  // In a sentence, "in" and "Output" are words like any other.
  const bool is_tag = is_bracketed || upper(tag) == tag || end == text.size() || text[end] == ':';
  const Strings words = split(lower(tag), "[( ,/-_|");
  const auto has = [&](const char* pattern) {
    return std::ranges::any_of(words, [&](const auto& word) { return matches(pattern, word); });
  };
  const bool is_in = has("in|input|inout");
  const bool is_out = has("out|output|inout");
  if (!is_tag || (!is_in && !is_out) || words.size() > 3) {
    return unstated;
  }
  // What else the brackets say, such as "device", belongs to the text.
  const std::string more = has("host|device|optional") ? tag.substr(1) + ": " : "";
  text = more + text.substr(std::min(text.find_first_not_of("]): -", end), text.size()));
  if (is_out) {
    return is_in || matches("i*", words.front()) ? in_out : out;
  }
  return in;
}

ParameterDoc described_as(const std::string& name, std::string text, ParameterDoc::Direction direction) {
  if (direction == ParameterDoc::Direction::unstated) {
    direction = take_direction(text);
  }
  return {.name = name, .text = text, .direction = direction};
}

/// For a paragraph that starts with `\param`. It may be about several, as in `\param[in] x,y The corner`.
void add_parameters(const Strings& words, Doc& doc) {
  std::string rest = join(words, " ");
  rest = trim(rest.substr(std::string_view("@param").size()));
  const ParameterDoc::Direction direction =
      rest.starts_with('[') ? take_direction(rest) : ParameterDoc::Direction::unstated;
  const Strings after = split(rest.starts_with('[') ? rest.substr(rest.find(']') + 1) : rest, " ");
  size_t name_count = 1;
  while (name_count < after.size() && after[name_count - 1].ends_with(',')) {
    ++name_count;
  }
  for (size_t i = 0; i < std::min(name_count, after.size()); ++i) {
    for (const auto& name : split(after[i], ",:*")) {
      doc.parameters.push_back(described_as(name, prose(after, name_count), direction));
    }
  }
}

} // namespace

ParameterDoc read_parameter_comment(const std::string& name, std::string_view comment) {
  Strings words;
  for (const auto& line : split(comment.empty() ? "" : printable(comment), "\n")) {
    append(words, split(without_markers(line), " "));
  }
  return described_as(name, prose(words, 0), ParameterDoc::Direction::unstated);
}

ParameterDoc find_line_about(const std::string& name, std::string_view comment) {
  if (comment.find(name) == std::string_view::npos) {
    return {.name = name};
  }
  const Strings lines = split(printable(comment), "\n");
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string line = without_markers(lines[i]);
    line.erase(0, line.find_first_not_of("-@ "));
    const ParameterDoc::Direction direction = take_direction(line);
    const std::string rest = line.starts_with(name) ? line.substr(name.size()) : "x";
    const bool is_tagged = direction != ParameterDoc::Direction::unstated && (rest.empty() || rest[0] == ' ');
    if (!is_tagged && !matches("[:-]*|[[(][iIoO]*", trim(rest))) {
      continue;
    }
    std::string text = rest.substr(std::min(rest.find_first_not_of(":- "), rest.size()));
    // It goes on over the lines that are indented as far as the name is long.
    const auto indent_of = [](const std::string& whole) { return whole.find_first_not_of("/*! "); };
    for (size_t next = i + 1; next < lines.size() && indent_of(lines[next]) != std::string::npos &&
                              indent_of(lines[next]) > indent_of(lines[i]) + 1;
         ++next) {
      text += " " + without_markers(lines[next]);
    }
    return described_as(name, join(split(text, " "), " "), direction);
  }
  return {.name = name};
}

Doc read_comment(std::string_view comment) {
  Doc doc;
  if (comment.empty()) {
    return doc;
  }
  Strings details;
  // What follows `\return` lists status codes, which says little about what the function does.
  bool is_past_result = false;
  for (const Strings& words : paragraphs_of(printable(comment))) {
    const std::string command = command_of(words[0]);
    is_past_result = is_past_result || command.starts_with("return") || command == "retval";
    if (command == "param") {
      add_parameters(words, doc);
    } else if (!is_past_result && !contains(dropped_commands, command)) {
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
