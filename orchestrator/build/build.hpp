#pragma once

#include "build/reports.hpp"
#include "build/workspace.hpp"
#include "engine/explain.hpp"

namespace orchestrate {

struct Built {
  int major = 0;
  std::string toolkit;
  std::string toolkit_version;
  std::string python;
  std::string key;
  fs::path folder;
  /// The labels of the actions that ran. These and `cached` take in the dependencies'.
  Strings executed;
  size_t cached = 0;
  double seconds = 0;
  Strings warnings = {};
  /// The folders of the dependencies' builds.
  Strings dependencies = {};

  fs::path site() const { return folder / "site"; }
  /// `site` and the dependencies' own, for PYTHONPATH.
  Strings sites() const;
  /// Keeps `clean` and `gc` away from all of those.
  std::vector<os::Descriptor> take_leases() const;
};

/// What a command in `folder` needs in order to import the build.
os::Variables environment_for(const Built& built, const Manifest& manifest, const fs::path& folder);
/// A command named `python` or `python3` means the given interpreter.
Strings with_interpreter(Strings argv, const std::string& python);

/// The whole importable project.
void plan_project(Planner& planner);

/// Builds and publishes each chosen major. When every fact that the same request last rested on
/// still holds, that takes nothing but checking them.
std::vector<Built> build_project(const BuildOptions& options, Trace& trace);

/// What `build_project` would run, and why, by major.
std::vector<std::pair<int, std::vector<Explanation>>> explain_project(const BuildOptions& options);

} // namespace orchestrate
