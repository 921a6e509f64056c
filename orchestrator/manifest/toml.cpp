// Parses TOML into Nodes, within limits on its size. This is the only file that sees toml++.

#include "manifest/document.hpp"
#include "support/error.hpp"

#define TOML_MAX_NESTED_VALUES 32
#include <toml++/toml.h>

#include <sstream>

namespace orchestrate {
namespace {

constexpr int deepest_value = TOML_MAX_NESTED_VALUES;
constexpr size_t most_values = 500'000;

/// Where the string that opens at `start` closes, or the end of the line.
size_t end_of_string(std::string_view line, size_t start) {
  const char mark = line[start];
  size_t i = start + 1;
  while (i < line.size() && line[i] != mark) {
    const bool is_escaped_quote = mark == '"' && line.substr(i, 2) == R"(\")";
    i += is_escaped_quote ? 2 : 1;
  }
  return i;
}

/// The most dots in any one key or value of a line, outside its strings and its comment. A run of dots
/// counts once.
int most_dots_in(std::string_view line) {
  int most = 0;
  int dots = 0;
  for (size_t i = 0; i < line.size() && line[i] != '#'; ++i) {
    const char c = line[i];
    if (c == '"' || c == '\'') {
      i = end_of_string(line, i);
    } else if (c == ',' || c == '=') {
      dots = 0;
    } else if (c == '.' && (i == 0 || line[i - 1] != '.')) {
      most = std::max(most, ++dots);
    }
  }
  return most;
}

/// toml++ bounds the nesting of values but not of dotted keys, on which it would overflow the stack.
void refuse_endless_keys(std::string_view text, const std::string& file) {
  // Far above the real limit, since a line of a multi-line string is taken for keys here.
  constexpr int most_dots = 200;
  size_t number = 1;
  for (size_t start = 0; start < text.size(); ++number) {
    const size_t end = std::min(text.find('\n', start), text.size());
    if (most_dots_in(text.substr(start, end - start)) > most_dots) {
      throw UsageError("{}:{}: this key is nested past the limit of {} levels", file, number, deepest_value);
    }
    start = end + 1;
  }
}

bool is_marked_as_guess(std::string_view line) {
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#') {
      return trim(line.substr(i + 1)).starts_with("guess");
    }
    if (line[i] == '"' || line[i] == '\'') {
      i = end_of_string(line, i);
    }
  }
  return false;
}

void mark_guesses(Node& node, const std::vector<bool>& is_guess_by_line) {
  if (node.location.line < is_guess_by_line.size() && is_guess_by_line[node.location.line]) {
    node.location.origin = Location::Origin::guess;
  }
  for (Node& child : node.children) {
    mark_guesses(child, is_guess_by_line);
  }
}

std::vector<bool> lines_marked_as_guesses(std::string_view text) {
  std::vector<bool> marks = {false};
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    marks.push_back(is_marked_as_guess(text.substr(start, end - start)));
    start = end + 1;
  }
  return marks;
}

/// A key's whole path, as TOML spells it.
std::string dotted(const std::string& parent, const std::string& key) {
  const bool needs_no_quotes = is_identifier("_" + replace_all(key, "-", "_"));
  const std::string spelled = needs_no_quotes ? key : '"' + key + '"';
  return parent.empty() ? spelled : parent + "." + spelled;
}

/// toml++ sorts a table's keys by name, but later rules override earlier ones.
std::vector<const toml::key*> keys_as_written(const toml::table& table) {
  std::vector<const toml::key*> keys;
  for (const auto& entry : table) {
    keys.push_back(&entry.first);
  }
  std::ranges::sort(keys, [](auto* a, auto* b) { return a->source().begin < b->source().begin; });
  return keys;
}

/// `count` is the number of values so far in the whole file.
Node convert(const toml::node& value, const std::string& name, const Location& location, int depth, size_t& count) {
  if (depth > deepest_value || ++count > most_values) {
    throw UsageError("{}:{}: the file is past the limit of {} levels of nesting, or of {} values", location.file,
                     location.line, deepest_value, most_values);
  }
  Node node = {.kind = Node::Kind::other, .name = name, .location = location};
  if (const auto* table = value.as_table()) {
    node.kind = Node::Kind::table;
    for (const auto* key : keys_as_written(*table)) {
      const std::string text(key->str());
      const Location place = {
          .file = location.file, .line = key->source().begin.line, .key = dotted(location.key, text)};
      node.children.push_back(convert(*table->get(text), text, place, depth + 1, count));
    }
  } else if (const auto* array = value.as_array()) {
    node.kind = Node::Kind::array;
    for (const auto& item : *array) {
      const Location place = {.file = location.file, .line = item.source().begin.line, .key = location.key};
      node.children.push_back(convert(item, "", place, depth + 1, count));
    }
  } else if (const auto* string = value.as_string()) {
    node.kind = Node::Kind::string;
    node.text = string->get();
  } else if (const auto* integer = value.as_integer()) {
    node.kind = Node::Kind::integer;
    node.text = std::to_string(integer->get());
  } else if (const auto* boolean = value.as_boolean()) {
    node.kind = Node::Kind::boolean;
    node.text = boolean->get() ? "true" : "false";
  } else {
    std::ostringstream shown;
    value.visit([&](const auto& scalar) { shown << scalar; });
    node.text = shown.str();
  }
  return node;
}

} // namespace

Node parse_toml(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError("{}: the file holds NUL bytes, as UTF-16 text does; save it as UTF-8", file);
  }
  refuse_endless_keys(text, file);
  try {
    size_t count = 0;
    Node document = convert(toml::parse(text), "", {.file = file, .line = 1}, /*depth=*/0, count);
    if (text.find("guess") != std::string_view::npos) {
      mark_guesses(document, lines_marked_as_guesses(text));
    }
    return document;
  } catch (const toml::parse_error& error) {
    throw UsageError("{}:{}: not valid TOML: {}", file, error.source().begin.line, error.description());
  }
}

} // namespace orchestrate
