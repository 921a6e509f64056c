#pragma once

#include "build/build.hpp"
#include "manifest/monorepo.hpp"

#include <nlohmann/json_fwd.hpp>

/// What `check` does: it proves that every line builds and imports, and that they leave each other alone.
namespace orchestrate {

struct Problem {
  int major = 0;
  /// A module, or "" where the fault is the build's as a whole.
  std::string module;
  std::string text;
};

struct Imports {
  /// All that were tried.
  Strings modules;
  std::vector<Problem> problems;
};

/// Imports each module of an installed wheel in a process of its own.
Imports import_installed(const Manifest& manifest, int major, const std::string& python,
                         const std::string& distribution);

/// What imports.py must be asked in order to do that on a machine that has no orchestrate, as JSON.
nlohmann::json request_to_import_installed(const Manifest& manifest, int major, const std::string& distribution);

struct Checked {
  /// The builds in the order made: each line, and then the first again.
  std::vector<Built> builds;
  /// By major.
  std::map<int, Strings> modules;
  std::vector<Problem> problems;
  /// False for a platform that this machine cannot run.
  bool was_imported = true;
};

struct ProjectToCheck {
  const Manifest* manifest = nullptr;
  /// Never empty.
  std::vector<int> majors;
};

/// The projects that have any of the `chosen` lines, each with those that it has.
std::vector<ProjectToCheck> projects_to_check(const Monorepo& monorepo, const std::vector<int>& chosen);

/// Builds and imports each of `majors`, then goes back to the first, which must rebuild nothing.
Checked check_project(BuildOptions options, const Manifest& project, const std::vector<int>& majors);

} // namespace orchestrate
