#pragma once

#include "manifest/manifest.hpp"

/// Projects that depend on each other, or that one manifest lists.
namespace orchestrate {

/// Every project that `manifest` depends on, directly or not, each after its own dependencies.
std::vector<Manifest> load_dependencies(Observer& observer, const Manifest& manifest);

/// The same, picked from `loaded`, which must hold them all.
std::vector<const Manifest*> dependencies_among(Observer& observer, const Manifest& manifest,
                                                const std::vector<Manifest>& loaded);

/// `load_dependencies` for the project at `root`, which comes last.
std::vector<Manifest> load_with_dependencies(Observer& observer, const fs::path& root, Platform platform);
/// The same, with `select_features` applied.
std::vector<Manifest> load_for_features(Observer& observer, const fs::path& root, Platform platform,
                                        const FeatureChoice& choice);
/// A choice applies to each project that has a feature of that name. It is a UsageError if none has.
void select_features(std::vector<Manifest>& projects, const FeatureChoice& choice, Observer& observer);

/// What `plan`, `check` and `ci` work on: the manifest where they run, and the projects it reaches.
struct Monorepo {
  Manifest top;
  /// Each after its dependencies. `top` is among them if it has a package.
  std::vector<Manifest> projects;

  /// A project's folder, relative to the top's.
  std::string name_of(const Manifest& project) const;
  /// The lines of any project, in the order of their first mention.
  std::vector<int> majors() const;
};

Monorepo load_monorepo(Observer& observer, const fs::path& root, Platform platform);

} // namespace orchestrate
