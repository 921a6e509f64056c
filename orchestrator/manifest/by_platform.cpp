// Tells a choice by platform from a table that merely has a key called `windows`, and makes the choice.

#include "manifest/by_platform.hpp"

namespace orchestrate {
namespace {

constexpr const char* for_other_platforms = "default";

/// The tables whose keys are names that the user or a header chose. tests/quick/test_platforms.py holds both lists to
/// the schema.
constexpr const char* tables_of_tables =
    "library|extension|static-library|shared-library|device-code|step|feature|in-style";
constexpr const char* tables_of_names = "words|function|enum|struct|types-from|rename|arrays|buffers|places|elements|"
                                        "outlives|spare|views|fills|callbacks|value-types|defaults|directives|"
                                        "compile-time|aliases|macro-enums|cython-types";

/// Where a value stands.
struct Position {
  /// The key that holds it. Empty if that is a name, and so says nothing of the value.
  std::string key;
  bool is_in_proc_address = false;

  bool holds_tables() const { return matches(tables_of_tables, key); }
  bool holds_names() const { return holds_tables() || (matches(tables_of_names, key) && !is_in_proc_address); }
};

bool is_choice(const Node& value, const Position& position) {
  if (value.kind != Node::Kind::table || value.children.empty()) {
    return false;
  }
  const auto is_platform = [](const Node& child) { return contains(platform_words(), child.name); };
  if (std::ranges::none_of(value.children, is_platform) || position.holds_tables()) {
    return false;
  }
  // A parameter may be called `windows`, but no C name has a dash.
  const auto is_whole_name = [](const Node& child) { return Platform::named(child.name).has_value(); };
  if (position.holds_names() && std::ranges::none_of(value.children, is_whole_name)) {
    return false;
  }
  for (const Node& child : value.children) {
    if (!is_platform(child) && child.name != for_other_platforms) {
      child.location.fail("a table that chooses by platform has only the keys " + join(platform_words(), ", ") +
                          R"( and default, and stands for one value, as in flags = { windows = ["-O1"] })");
    }
  }
  return true;
}

std::optional<Node> settle(const Node& value, const Position& position, Platform platform);

std::optional<Node> choose_for(const Node& choice, const Position& position, Platform platform) {
  for (const std::string& word : {platform.name(), platform.system_name(), std::string(for_other_platforms)}) {
    if (const Node* chosen = choice.find(word)) {
      std::optional<Node> settled = settle(*chosen, position, platform);
      if (settled) {
        settled->name = choice.name;
      }
      return settled;
    }
  }
  return std::nullopt;
}

Node settle_children(const Node& value, const Position& position, Platform platform) {
  Node settled = {.kind = value.kind, .name = value.name, .location = value.location, .text = value.text};
  for (const Node& child : value.children) {
    Position below = {.key = position.holds_names() ? "" : child.name,
                      .is_in_proc_address = position.key == "proc-address"};
    if (is_number(child.name)) {
      below = position; // a value for one major
    }
    if (std::optional<Node> kept = settle(child, below, platform)) {
      settled.children.push_back(std::move(*kept));
    }
  }
  return settled;
}

std::optional<Node> settle(const Node& value, const Position& position, Platform platform) {
  if (value.children.empty()) {
    return value;
  }
  if (is_choice(value, position)) {
    return choose_for(value, position, platform);
  }
  const Node* platforms = position.holds_names() ? nullptr : value.find("platforms");
  if (platforms && !contains(read_platforms(*platforms), platform)) {
    return std::nullopt;
  }
  Node settled = settle_children(value, position, platform);
  if (platforms) {
    std::erase_if(settled.children, [](const Node& child) { return child.name == "platforms"; });
  }
  // Nothing is left of a choice by major.
  if (settled.children.empty() && is_number(value.children.front().name)) {
    return std::nullopt;
  }
  return settled;
}

} // namespace

Node for_platform(const Node& table, Platform platform) { return settle_children(table, {}, platform); }

std::vector<Platform> read_platforms(const Node& list) {
  const Strings words = list.strings();
  for (const auto& word : words) {
    if (!contains(platform_words(), word)) {
      list.location.fail(unknown_platform(word));
    }
  }
  if (words.empty()) {
    list.location.fail(R"(list at least one platform, such as ["linux-x86_64", "windows"], or leave the key out)");
  }
  std::vector<Platform> platforms = Platform::all();
  std::erase_if(platforms, [&](const Platform& platform) {
    return std::ranges::none_of(words, [&](const std::string& word) { return platform.answers_to(word); });
  });
  return platforms;
}

} // namespace orchestrate
