#pragma once

#include "manifest/line.hpp"
#include "manifest/recipe.hpp"
#include "toolchain/toolkit.hpp"

namespace orchestrate {

struct InstallRequest {
  Line line;
  std::vector<Recipe> libraries;
  bool with_nvcc = false;
  /// "conda", "pip", or empty for conda where there is one.
  std::string via;
  /// The interpreter whose pip is used.
  std::string python;
};

/// Requirements for the headers that every binding needs, and for `libraries`.
Strings pip_requirements(int major, const std::vector<Recipe>& libraries, bool with_nvcc);

/// Fetches a toolkit into the per-user folder and returns its root. What an earlier call installed
/// there stays, and the old toolkit serves until the new one is whole.
fs::path install_toolkit(Observer& observer, const InstallRequest& request);

} // namespace orchestrate
