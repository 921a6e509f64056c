#pragma once

#include "dist/distribution.hpp"

/// Installs packages into a Python environment.
namespace orchestrate {

struct PackageInstall {
  /// The environment's interpreter.
  std::string python;
  /// Options that pip and `uv pip` both take.
  Strings options = {};
  /// Requirements, or paths of wheels. With none, nothing is run.
  Strings requirements;
  /// Log the command before running it.
  bool announce = false;
};

/// Uses the environment's pip, or uv where it has none. The installer's output is shown as it comes.
void install_packages(const PackageInstall& install);

/// Builds the project and installs it as an editable, with what it depends on. `report` is told of the build before
/// the installer starts.
Built install_editable(const BuildOptions& options, const std::function<void(const std::vector<Built>&)>& report);

} // namespace orchestrate
