#pragma once

#include "manifest/line.hpp"
#include "manifest/recipe.hpp"
#include "toolchain/toolkit.hpp"

/// Fetches a toolkit, or libraries to complete one, with conda or pip.
namespace orchestrate {

struct InstallRequest {
  enum class Installer { conda_if_found, conda, pip };

  Line line;
  std::vector<Recipe> libraries;
  bool with_nvcc = false;
  /// Leaves out the libraries' binaries. nvcc, if it is asked for, still comes with the CUDA runtime.
  bool headers_only = false;
  /// Fetches the libraries alone, for another toolkit of the one release that `line` allows.
  bool completes = false;
  Installer via = Installer::conda_if_found;
  /// The interpreter whose pip is used.
  std::string python;
  Platform platform = Platform::native();
};

/// Fetches into the per-user folder, and returns the root of the toolkit or of the additions. What an earlier call
/// installed there stays, and the old files serve until the new ones are whole.
fs::path install_toolkit(Observer& observer, InstallRequest request);

} // namespace orchestrate
