#pragma once

#include "engine/observer.hpp"
#include "manifest/automation.hpp"
#include "manifest/line.hpp"
#include "manifest/packaging.hpp"
#include "manifest/platform.hpp"
#include "manifest/uses.hpp"

#include <map>

/// A project's pyproject.toml, and the catalogue of recipes that it may draw on.
namespace orchestrate {

inline constexpr const char* manifest_file_name = "pyproject.toml";

/// `[tool.orchestrate]` for one platform, checked for every release line at once.
struct Manifest {
  fs::path root;
  Platform platform = Platform::native();
  /// Those that the project makes wheels for. Empty if it does not say.
  std::vector<Platform> platforms;
  /// Whether it says anything that holds for some platforms alone.
  bool varies_by_platform = false;
  /// Dotted name of the package that receives the generated modules. Empty for a project that generates none.
  std::string package;
  /// It has `projects`, and nothing to build itself.
  bool only_lists_projects = false;
  /// The current line first.
  std::vector<int> majors = {13, 12};
  /// What `cuda` says of each major; see `line`.
  std::map<int, Line> pins;
  Strings launcher;
  /// A missing bundled library is an error, and so is a symbol that nothing defines.
  bool strict = false;
  /// A module or a bundled library may load CUDA libraries of another major.
  bool allows_mixed_majors = false;

  // Each map is by major, and has an entry for each of `majors`.
  /// As they were written, whatever the features.
  std::map<int, Tables> written;
  std::map<int, std::vector<Feature>> features;
  /// What `resolve_tables` makes of them. Until `select_features` is called, that is all that any choice would build.
  std::map<int, std::vector<Recipe>> libraries;
  std::map<int, std::vector<TargetSettings>> targets;
  std::map<int, std::vector<Step>> steps;
  std::map<int, Strings> enabled_features;
  std::map<int, Packaging> packaging;

  /// Folders of other projects, as they were written.
  std::vector<Node> depends_on;
  std::vector<Node> projects;
  std::map<int, Automation> automation;
  WorkflowSettings workflow;

  /// The rest of pyproject.toml, without this table.
  Node surroundings;

  Line line(int major) const { return pins.contains(major) ? pins.at(major) : Line{.major = major}; }
  /// A value of [project], or an empty table.
  Node metadata(std::string_view key) const;
  /// For messages: its `package`, or else its folder's name.
  std::string title() const { return package.empty() ? root.filename().string() : package; }

  /// Features that it does not have are passed over.
  void select_features(const FeatureChoice& choice, Observer& observer);
};

/// Why `major` cannot be chosen among these lines.
std::string unregistered_line(int major, const std::vector<int>& registered);

/// The nearest folder at or above `start` that holds a pyproject.toml.
std::optional<fs::path> find_project(const fs::path& start);

Manifest load_manifest(Observer& observer, const fs::path& root, Platform platform);
/// Also accepts one that only lists `projects`.
Manifest load_top_manifest(Observer& observer, const fs::path& root, Platform platform);
/// The manifest of the project around `folder`, for commands that work outside a project too. Nothing
/// if there is none, if orchestrate does not build it, or if it only lists other projects.
std::optional<Manifest> load_nearest_manifest(Observer& observer, const fs::path& folder, Platform platform);
Manifest parse_manifest(std::string_view text, const fs::path& root, Platform platform = Platform::native());

Strings catalogue_names();
/// Fails, with a suggestion, for an unknown name.
void require_in_catalogue(const std::string& name);

/// A catalogue entry with nothing overridden. Fails likewise.
Recipe catalogue_recipe(const std::string& name, int major, Platform platform);

/// The majors that any catalogue entry knows, oldest first.
std::vector<int> catalogue_majors();
/// The catalogue entries that know a major, and exist for the platform.
const std::vector<Recipe>& catalogue(int major, Platform platform);

} // namespace orchestrate
