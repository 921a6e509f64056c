#pragma once

#include "manifest/extension.hpp"
#include "manifest/recipe.hpp"
#include "support/observer.hpp"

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
  Strings launcher;
  /// A missing bundled library is an error.
  bool strict = false;
  std::map<int, std::vector<Recipe>> libraries;
  std::map<int, std::vector<Extension>> extensions;

  /// Fails, listing the registered lines, unless `major` is one.
  void require_major(int major) const;
};

/// The nearest folder at or above `start` that holds a pyproject.toml.
std::optional<fs::path> find_project(const fs::path& start);

Manifest load_manifest(Observer& observer, const fs::path& root);
Manifest parse_manifest(std::string_view text, const fs::path& root);

Strings catalogue_names();

/// A catalogue entry with nothing overridden. Fails, with a suggestion, for an unknown name.
Recipe catalogue_recipe(const std::string& name, int major);

} // namespace orchestrate
