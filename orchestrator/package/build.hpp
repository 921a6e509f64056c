#pragma once

#include "execute/explain.hpp"
#include "package/reports.hpp"
#include "package/workspace.hpp"

namespace orchestrate {

struct Built {
  int major = 0;
  std::string toolkit;
  std::string toolkit_version;
  std::string python;
  std::string key;
  fs::path folder;
  size_t executed = 0;
  size_t cached = 0;
  double seconds = 0;
  Strings warnings = {};

  fs::path site() const { return folder / "site"; }
};

/// The whole importable project.
void plan_project(Planner& planner);

/// Builds and publishes each chosen major. When every fact that the same request last rested on
/// still holds, that takes nothing but checking them.
std::vector<Built> build_project(const BuildOptions& options, Trace& trace);

/// What `build_project` would run, and why, by major.
std::vector<std::pair<int, std::vector<Explanation>>> explain_project(const BuildOptions& options);

} // namespace orchestrate
