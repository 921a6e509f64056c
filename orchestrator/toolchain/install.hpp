#pragma once

#include "manifest/line.hpp"
#include "manifest/recipe.hpp"
#include "toolchain/toolkit.hpp"

/// Fetches a toolkit with conda or pip.
namespace orchestrate {

struct InstallRequest {
  enum class Installer { conda_if_found, conda, pip };

  Line line;
  std::vector<Recipe> libraries;
  bool with_nvcc = false;
  Installer via = Installer::conda_if_found;
  /// The interpreter whose pip is used.
  std::string python;
  Platform platform = Platform::native();
};

/// Requirements for the headers that every binding needs, and for the rest of the request.
Strings pip_requirements(const InstallRequest& request);

/// Fetches a toolkit into the per-user folder and returns its root. What an earlier call installed
/// there stays, and the old toolkit serves until the new one is whole.
fs::path install_toolkit(Observer& observer, const InstallRequest& request);

} // namespace orchestrate
