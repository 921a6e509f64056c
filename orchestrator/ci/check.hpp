#pragma once

#include "build/build.hpp"

namespace orchestrate {

struct Problem {
  int major = 0;
  /// A module, or "" where the fault is the build's as a whole.
  std::string module;
  std::string text;
};

struct Imports {
  Strings modules;
  std::vector<Problem> problems;
};

/// Imports each module of an installed wheel in a process of its own.
Imports import_installed(const Manifest& manifest, int major, const std::string& python,
                         const std::string& distribution);

struct Checked {
  /// The builds in the order made: each line, and then the first again.
  std::vector<Built> builds;
  /// By major.
  std::map<int, Strings> modules;
  std::vector<Problem> problems;
};

/// Builds and imports each of `majors`, then goes back to the first, which must rebuild nothing.
Checked check_project(BuildOptions options, const Manifest& manifest, const std::vector<int>& majors);

} // namespace orchestrate
