// Typed access to TOML values. Every failure names the file, the line and the key.

#include "manifest/document.hpp"

#include "manifest/platform.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

/// As in `{ 12 = ..., 13 = ... }`.
bool is_per_major(const Node& node) {
  return node.kind == Node::Kind::table && !node.children.empty() &&
         std::ranges::all_of(node.children, [](const Node& child) { return is_number(child.name); });
}

/// A table in the place of a plain value was most likely meant as a choice.
[[noreturn]] void refuse_kind(const Node& node, std::string_view expectation) {
  if (node.kind != Node::Kind::table || node.children.empty()) {
    node.location.fail(expectation);
  }
  const auto odd = std::ranges::find_if(node.children, [](const Node& child) { return !is_number(child.name); });
  const std::string& key = (odd == node.children.end() ? node.children.front() : *odd).name;
  node.location.fail(fmt::format("{}; a table here chooses by CUDA major or by platform, which '{}' does not{}",
                                 expectation, key, did_you_mean(key, platform_words())));
}

} // namespace

std::string Location::describe(std::string_view message) const {
  return fmt::format("{}:{}: {}: {}", file, line, key, message);
}

void Location::fail(std::string_view message) const { throw UsageError("{}", describe(message)); }

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(children, key, &Node::name);
  return found == children.end() ? nullptr : &*found;
}

Strings Node::keys() const {
  Strings names;
  for (const auto& child : children) {
    names.push_back(child.name);
  }
  return names;
}

const std::string& Node::string() const {
  if (kind != Kind::string) {
    refuse_kind(*this, "expected a string in quotes");
  }
  if (text.find('\0') != std::string::npos) {
    location.fail("a string cannot hold a NUL character");
  }
  return text;
}

const std::string& Node::identifier() const {
  if (!is_identifier(string()) || is_python_keyword(text)) {
    location.fail(
        fmt::format("'{}' is not usable as a name: use letters, digits and underscores, and no Python keyword", text));
  }
  return text;
}

int64_t Node::integer(int64_t least, int64_t most) const {
  if (kind != Kind::integer || std::stoll(text) < least || std::stoll(text) > most) {
    refuse_kind(*this, fmt::format("expected a whole number from {} to {}, without quotes", least, most));
  }
  return std::stoll(text);
}

bool Node::boolean() const {
  if (kind != Kind::boolean) {
    refuse_kind(*this, "expected true or false, without quotes");
  }
  return text == "true";
}

Strings Node::strings() const {
  if (kind == Kind::string) {
    return {string()};
  }
  if (kind != Kind::array) {
    refuse_kind(*this, R"(expected a list of strings, such as ["a", "b"])");
  }
  Strings items;
  for (const auto& child : children) {
    items.push_back(child.string());
  }
  return items;
}

const std::vector<Node>& Node::entries() const {
  if (kind != Kind::table) {
    location.fail("expected a table, such as { key = value }");
  }
  return children;
}

size_t Node::choice(const Strings& choices) const {
  const auto found = std::ranges::find(choices, string());
  if (found == choices.end()) {
    location.fail(fmt::format("'{}' is not one of {}{}", text, join(choices, ", "), did_you_mean(text, choices)));
  }
  return found - choices.begin();
}

void Node::override_with(const Node& other) {
  if (kind != Kind::table || other.kind != Kind::table) {
    *this = other;
    return;
  }
  location = other.location;
  for (const auto& added : other.children) {
    if (const auto same = std::ranges::find(children, added.name, &Node::name); same != children.end()) {
      same->override_with(added);
    } else {
      children.push_back(added);
    }
  }
}

Node Node::for_major(int major) const {
  const std::string number = std::to_string(major);
  Node chosen = {.kind = kind, .name = name, .location = location, .text = replace_all(text, "{cuda}", number)};
  for (const auto& child : children) {
    const Node* value = is_per_major(child) ? child.find(number) : &child;
    if (value) {
      chosen.children.push_back(value->for_major(major));
      chosen.children.back().name = child.name;
    }
  }
  return chosen;
}

std::string Node::canonical() const {
  std::string bytes = fmt::format("{}:{}{}{}:{}:{}(", name.size(), name, static_cast<int>(kind),
                                  static_cast<int>(location.origin), text.size(), text);
  for (const auto& child : children) {
    bytes += child.canonical();
  }
  return bytes + ")";
}

std::vector<Node> items_of(const Node* value) {
  if (!value) {
    return {};
  }
  if (value->kind == Node::Kind::array) {
    return value->children;
  }
  return {*value};
}

TableReader::TableReader(const Node& table) : table_(table) {
  table.entries(); // Refuses any other value.
}

const Node* TableReader::optional(const std::string& key) {
  append_unique(known_, key);
  return table_.find(key);
}

const Node* TableReader::required(const std::string& key, std::string_view example) {
  const Node* value = optional(key);
  if (!value && missing_.empty()) {
    missing_ = fmt::format("the key '{0}' is missing; add, for example, {0} = {1}", key, example);
  }
  return value;
}

std::string TableReader::string(const std::string& key) {
  const Node* value = optional(key);
  return value ? value->string() : "";
}

std::string TableReader::identifier(const std::string& key) {
  const Node* value = optional(key);
  return value ? value->identifier() : "";
}

Strings TableReader::strings(const std::string& key) {
  const Node* value = optional(key);
  return value ? value->strings() : Strings();
}

bool TableReader::boolean(const std::string& key, bool fallback) {
  const Node* value = optional(key);
  return value ? value->boolean() : fallback;
}

const std::vector<Node>& TableReader::entries(const std::string& key) {
  static const std::vector<Node> none;
  const Node* value = optional(key);
  return value ? value->entries() : none;
}

void TableReader::finish() const {
  for (const auto& child : table_.children) {
    if (!contains(known_, child.name)) {
      std::string hint = did_you_mean(child.name, known_);
      if (hint.empty()) {
        hint = "; the keys here are " + join(known_, ", ");
      }
      child.location.fail(fmt::format("unknown key '{}'{}", child.name, hint));
    }
  }
  if (!missing_.empty()) {
    table_.location.fail(missing_);
  }
}

} // namespace orchestrate
