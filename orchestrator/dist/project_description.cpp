// Tells the packaging scripts what the manifest says.

#include "dist/project_description.hpp"

#include "manifest/monorepo.hpp"
#include "rules/framework_use.hpp"
#include "rules/source_tree.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

/// NVIDIA's wheels for the libraries that one line binds or links to. No wheel has the driver's libraries.
Strings run_time_requirements(const Manifest& manifest, int major) {
  Strings packages;
  for (const Recipe& bound : manifest.libraries.at(major)) {
    if (!bound.from_driver) {
      append(packages, bound.pip_packages);
    }
  }
  for (const TargetSettings& target : manifest.targets.at(major)) {
    const Strings linked = target.linked_libraries();
    for (const Recipe& recipe : catalogue(major, manifest.platform)) {
      if (!recipe.from_driver && contains(linked, recipe.link_name())) {
        append(packages, recipe.pip_packages);
      }
    }
  }
  return pinned_requirements(packages, {.major = major});
}

/// Adds the line of a value and of all within it, by keys such as "project.authors[0].name".
void add_lines_of(const Node& value, const std::string& key, std::map<std::string, size_t>& lines) {
  lines[key] = value.location.line;
  for (size_t i = 0; i < value.children.size(); ++i) {
    const Node& child = value.children[i];
    if (value.kind == Node::Kind::array) {
      add_lines_of(child, fmt::format("{}[{}]", key, i), lines);
    } else {
      add_lines_of(child, key + "." + child.name, lines);
    }
  }
}

/// The files and folders that the manifest names on any line, as NamedPath in scripts/request.py.
json describe_named_paths(const Manifest& manifest) {
  json named = json::array();
  const auto add = [&](const Location& table, const char* key, const Strings& paths) {
    for (const auto& path : paths) {
      const json entry = {{"path", path}, {"place", table.describe(fmt::format("`{}` has {}", key, path))}};
      if (!contains(named, entry)) {
        named.push_back(entry);
      }
    }
  };
  for (const int major : manifest.majors) {
    for (const Recipe& recipe : manifest.libraries.at(major)) {
      Strings absolute_headers = recipe.headers;
      std::erase_if(absolute_headers, [](const std::string& header) { return !header.starts_with('/'); });
      add(recipe.location, "headers", absolute_headers);
      add(recipe.location, "include-dirs", recipe.include_dirs);
      add(recipe.location, "bundle", {recipe.bundle});
    }
    for (const TargetSettings& target : manifest.targets.at(major)) {
      add(target.location, "sources", target.sources);
      add(target.location, "include-dirs", target.include_dirs);
      add(target.location, "library-dirs", target.library_dirs);
      for (const Group& group : target.groups) {
        add(group.location, "sources", group.sources);
        add(group.location, "include-dirs", group.compile.include_dirs);
      }
    }
  }
  return named;
}

/// Whether a wheel's requirements depend on the line or the frameworks that it is built for.
bool has_dynamic_dependencies(const Manifest& manifest) {
  return manifest.varies_by_platform || std::ranges::any_of(manifest.majors, [&](int major) {
           const auto links_package = [](const TargetSettings& target) { return !target.package_library_dirs.empty(); };
           return !manifest.packaging.at(major).dependencies.empty() || !frameworks_of(manifest, major).empty() ||
                  std::ranges::any_of(manifest.targets.at(major), links_package);
         });
}

} // namespace

json describe_project(Observer& observer, const Manifest& manifest, int major) {
  Strings bundles;
  std::map<std::string, Strings> extras;
  for (const auto& [line, recipes] : manifest.libraries) {
    for (const Recipe& recipe : recipes) {
      if (!recipe.bundle.empty()) {
        append_unique(bundles, fs::path(recipe.bundle).lexically_normal());
      }
    }
    extras[fmt::format("cu{}", line)] = run_time_requirements(manifest, line);
  }
  Strings siblings;
  Strings dependency_roots;
  for (const Manifest& dependency : load_dependencies(observer, manifest)) {
    siblings.push_back(dependency.metadata("name").text);
    dependency_roots.push_back(dependency.root);
  }
  std::map<std::string, size_t> lines;
  if (const Node* table = manifest.surroundings.find("project")) {
    add_lines_of(*table, "project", lines);
  }
  std::map<std::string, std::string> packages;
  for (const OwnPackage& package : own_packages(observer, manifest, major)) {
    packages[package.name] = package.folder;
  }
  const Packaging& packaging = manifest.packaging.at(major);
  return {{"root", manifest.root.string()},
          {"package", manifest.package},
          {"packages", packages},
          {"lists_packages", packaging.files.packages.has_value()},
          {"has_features", !manifest.features.at(major).empty()},
          {"allows_mixed_majors", manifest.allows_mixed_majors},
          {"has_dynamic_dependencies", has_dynamic_dependencies(manifest)},
          {"version_file", packaging.version.file},
          {"version_pattern", packaging.version.pattern},
          {"version_place", packaging.version.location.file.empty() ? "" : packaging.version.location.describe("")},
          {"siblings", siblings},
          {"dependency_roots", dependency_roots},
          {"named_paths", describe_named_paths(manifest)},
          {"lines", lines},
          {"extras", extras},
          {"bundles", bundles}};
}

} // namespace orchestrate
