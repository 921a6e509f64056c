#include "manifest/document.hpp"
#include "support/error.hpp"

#define TOML_MAX_NESTED_VALUES 32
#include <toml++/toml.h>

#include <sstream>

namespace orchestrate {
namespace {

constexpr int deepest_value = TOML_MAX_NESTED_VALUES;
constexpr size_t most_values = 500'000;

/// toml++ bounds the nesting of values but not of dotted keys, on which it would overflow the stack.
void refuse_endless_keys(std::string_view text, const std::string& file) {
  constexpr int most_dots = 200;
  size_t line = 1;
  int dots = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n' || (!quote && (c == ',' || c == '='))) {
      line += c == '\n' ? 1 : 0;
      dots = 0;
      quote = 0;
    } else if (quote) {
      i += quote == '"' && text.substr(i, 2) == "\\\"" ? 1 : 0;
      quote = c == quote ? '\0' : quote;
    } else if (c == '"' || c == '\'' || c == '#') {
      quote = c == '#' ? '\n' : c;
    } else if (c == '.' && i > 0 && text[i - 1] != '.' && ++dots > most_dots) {
      throw UsageError("{}:{}: this key is nested past the limit of {} levels", file, line, deepest_value);
    }
  }
}

std::string dotted(const std::string& parent, const std::string& key) {
  const bool bare = is_identifier("_" + replace_all(key, "-", "_"));
  return (parent.empty() ? "" : parent + ".") + (bare ? key : '"' + key + '"');
}

Node convert(const toml::node& value, const std::string& name, const Location& location, int depth, size_t& count) {
  if (depth > deepest_value || ++count > most_values) {
    throw UsageError("{}:{}: the file is past the limit of {} levels of nesting, or of {} values", location.file,
                     location.line, deepest_value, most_values);
  }
  Node node = {Node::Kind::other, name, location, {}, {}};
  if (const auto* table = value.as_table()) {
    node.kind = Node::Kind::table;
    std::vector<const toml::key*> keys;
    for (const auto& entry : *table) {
      keys.push_back(&entry.first);
    }
    std::ranges::sort(keys, [](auto* a, auto* b) { return a->source().begin < b->source().begin; });
    for (const auto* key : keys) {
      const std::string text(key->str());
      node.children.push_back(convert(*table->get(text), text,
                                      {location.file, key->source().begin.line, dotted(location.key, text)}, depth + 1,
                                      count));
    }
  } else if (const auto* array = value.as_array()) {
    node.kind = Node::Kind::array;
    for (const auto& item : *array) {
      node.children.push_back(
          convert(item, "", {location.file, item.source().begin.line, location.key}, depth + 1, count));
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
    return convert(toml::parse(text), "", {file, 1, ""}, 0, count);
  } catch (const toml::parse_error& error) {
    throw UsageError("{}:{}: not valid TOML: {}", file, error.source().begin.line, error.description());
  }
}

} // namespace orchestrate
