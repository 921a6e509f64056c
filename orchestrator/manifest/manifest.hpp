#pragma once

#include "engine/observer.hpp"
#include "manifest/automation.hpp"
#include "manifest/extension.hpp"
#include "manifest/line.hpp"
#include "manifest/recipe.hpp"

#include <map>

namespace orchestrate {

inline constexpr const char* manifest_file_name = "pyproject.toml";

/// `[tool.orchestrate]`, checked for every release line at once.
struct Manifest {
  fs::path root;
  /// Dotted name of the package that receives the generated modules.
  std::string package;
  /// The current line first.
  std::vector<int> majors = {13, 12};
  /// What `cuda` says of each major; see `line`.
  std::map<int, Line> pins;
  Strings launcher;
  /// A missing bundled library is an error.
  bool strict = false;
  std::map<int, std::vector<Recipe>> libraries;
  std::map<int, std::vector<Extension>> extensions;

  /// Folders of other projects, as they were written.
  std::vector<Node> depends_on;
  std::vector<Node> projects;
  std::map<int, Automation> automation;
  WorkflowSettings workflow;

  /// The rest of pyproject.toml, without this table.
  Node surroundings;

  Line line(int major) const { return pins.contains(major) ? pins.at(major) : Line{major}; }
  /// A value of [project], or an empty table.
  Node metadata(std::string_view key) const;
};

/// Why `major` cannot be chosen among these lines.
std::string unregistered_line(int major, const std::vector<int>& registered);

/// The nearest folder at or above `start` that holds a pyproject.toml.
std::optional<fs::path> find_project(const fs::path& start);

Manifest load_manifest(Observer& observer, const fs::path& root);
/// Also accepts one that only lists `projects`, whose `package` is then empty.
Manifest load_top_manifest(Observer& observer, const fs::path& root);
Manifest parse_manifest(std::string_view text, const fs::path& root);

Strings catalogue_names();

/// A catalogue entry with nothing overridden. Fails, with a suggestion, for an unknown name.
Recipe catalogue_recipe(const std::string& name, int major);

/// The majors that any catalogue entry knows, oldest first.
std::vector<int> catalogue_majors();
/// The catalogue entries that know a major.
const std::vector<Recipe>& catalogue(int major);

} // namespace orchestrate
