// Reads the recipes in bindings/catalogue, which are compiled into the program.

#include "manifest/catalogue.hpp"

#include "manifest/by_platform.hpp"
#include "manifest/manifest.hpp"
#include "support/error.hpp"
#include "support/resources.hpp"

#include <set>

namespace orchestrate {
namespace {

constexpr std::string_view catalogue_folder = "bindings/catalogue/";

void make_rules_optional(Node& section, const Node* restated) {
  for (Node& rule : section.children) {
    if (!restated || !restated->find(rule.name)) {
      rule.children.push_back(
          {.kind = Node::Kind::boolean, .name = "optional", .location = rule.location, .text = "true"});
    }
  }
}

void mark_as_catalogues(Node& keys, const Node& overrides) {
  for (Node& section : keys.children) {
    section.location.origin = Location::Origin::catalogue;
    if (matches("function|enum|struct", section.name)) {
      make_rules_optional(section, overrides.find(section.name));
    }
    for (Node& child : section.children) {
      if (section.name == "in-style") {
        mark_as_catalogues(child, overrides);
      } else if (matches("aliases|macro-enums", section.name)) {
        child.location.origin = Location::Origin::catalogue;
      }
    }
  }
}

std::set<int> majors_known_to(const Node& entry) {
  std::set<int> majors;
  for (const Node& major : items_of(entry.find("known-majors"))) {
    majors.insert(std::stoi(major.text));
  }
  return majors;
}

} // namespace

std::string not_in_catalogue(const std::string& name) {
  std::string hint = did_you_mean(name, catalogue_names());
  if (hint.empty()) {
    hint = fmt::format(" ({}).", join(catalogue_names(), ", "));
  }
  return fmt::format("'{}' is not in the catalogue{}", name, hint);
}

Node catalogue_entry(const std::string& name, const Node& overrides) {
  const std::string file = fmt::format("{}{}.toml", catalogue_folder, name);
  Node entry = parse_toml(resources().at(file), file);
  entry.name = name;
  mark_as_catalogues(entry, overrides);
  return entry;
}

Strings catalogue_names() {
  Strings names;
  for (const auto& [path, content] : resources()) {
    if (path.starts_with(catalogue_folder)) {
      names.push_back(fs::path(path).stem());
    }
  }
  return names;
}

void require_in_catalogue(const std::string& name) {
  if (!contains(catalogue_names(), name)) {
    throw UsageError("{}", not_in_catalogue(name));
  }
}

Recipe catalogue_recipe(const std::string& name, int major, Platform platform) {
  require_in_catalogue(name);
  return read_recipe(for_platform(catalogue_entry(name), platform).for_major(major));
}

std::vector<int> catalogue_majors() {
  std::set<int> majors;
  for (const auto& name : catalogue_names()) {
    majors.merge(majors_known_to(catalogue_entry(name)));
  }
  return {majors.begin(), majors.end()};
}

const std::vector<Recipe>& catalogue(int major, Platform platform) {
  static std::map<std::pair<int, std::string>, std::vector<Recipe>> read_so_far;
  const auto [recipes, is_new] = read_so_far.try_emplace({major, platform.name()});
  if (is_new) {
    for (const auto& name : catalogue_names()) {
      if (const Node entry = catalogue_entry(name); majors_known_to(entry).contains(major)) {
        recipes->second.push_back(read_recipe(for_platform(entry, platform).for_major(major)));
      }
    }
    std::erase_if(recipes->second, [&](const Recipe& recipe) { return !recipe.exists_for(platform); });
  }
  return recipes->second;
}

} // namespace orchestrate
