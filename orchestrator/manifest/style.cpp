// Settles the keys of a recipe that hold for one style alone.

#include "manifest/style.hpp"

namespace orchestrate {
namespace {

/// In the order of `Style`.
const Strings& style_names() {
  static const Strings names = {"pythonic", "nvidia", "classic"};
  return names;
}

void erase_key(Node& table, std::string_view key) {
  std::erase_if(table.children, [&](const Node& child) { return child.name == key; });
}

void settle_style(Node& table, Style style) {
  const Node* const found = table.find("in-style");
  if (!found) {
    return;
  }
  const Node by_style = *found;
  erase_key(table, "in-style");
  for (const Node& keys : by_style.entries()) {
    if (!contains(style_names(), keys.name)) {
      keys.location.fail("the styles are " + join(style_names(), ", ") + did_you_mean(keys.name, style_names()));
    }
    keys.entries(); // Refuses any other value than a table.
    if (const Node* const nested = keys.find("style")) {
      nested->location.fail("put `style` into the library's own table");
    }
    if (keys.name == style_names()[static_cast<size_t>(style)]) {
      const Location own_place = table.location;
      table.override_with(keys);
      table.location = own_place;
    }
  }
}

/// The names that the catalogue chooses are Pythonic ones.
void erase_python_names(Node& entry) {
  for (const char* key : {"aliases", "macro-enums"}) {
    erase_key(entry, key);
  }
  for (Node& section : entry.children) {
    for (Node& rule : section.children) {
      if (matches("function|enum|struct", section.name)) {
        for (const char* key : {"name", "rename", "aliases", "dtype-function"}) {
          erase_key(rule, key);
        }
      }
    }
  }
}

} // namespace

Style read_style(const Node* value) {
  return value ? static_cast<Style>(value->choice(style_names())) : Style::pythonic;
}

Node merge_in_style(Node entry, Node own) {
  const Style style = read_style(own.find("style"));
  if (style == Style::classic) {
    erase_python_names(entry);
  }
  settle_style(entry, style);
  settle_style(own, style);
  entry.override_with(own);
  return entry;
}

} // namespace orchestrate
