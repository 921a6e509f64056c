#include "manifest/document.hpp"
#include "support/error.hpp"

#include <toml++/toml.h>

namespace orchestrate {
namespace {

std::string dotted(const std::string& parent, const std::string& key) {
  const bool bare = is_identifier("_" + replace_all(key, "-", "_"));
  return (parent.empty() ? "" : parent + ".") + (bare ? key : '"' + key + '"');
}

Node convert(const toml::node& value, const std::string& name, const Location& location) {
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
      node.children.push_back(
          convert(*table->get(text), text, {location.file, key->source().begin.line, dotted(location.key, text)}));
    }
  } else if (const auto* array = value.as_array()) {
    node.kind = Node::Kind::array;
    for (const auto& item : *array) {
      node.children.push_back(convert(item, "", {location.file, item.source().begin.line, location.key}));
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
  }
  return node;
}

} // namespace

Node parse_toml(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError("{}: the file holds NUL bytes, as UTF-16 text does; save it as UTF-8", file);
  }
  try {
    return convert(toml::parse(text), "", {file, 1, ""});
  } catch (const toml::parse_error& error) {
    throw UsageError("{}:{}: not valid TOML: {}", file, error.source().begin.line, error.description());
  }
}

} // namespace orchestrate
