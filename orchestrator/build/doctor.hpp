#pragma once

#include "build/workspace.hpp"

/// What `doctor` finds out: whether this machine can build.
namespace orchestrate {

struct MachineCheck {
  std::string name;
  /// Whether a build fails without it.
  bool required = true;
  bool ok = false;
  /// What was found, or what is wrong.
  std::string detail = {};
};

/// Tries each thing that a build needs, and the toolkits of the project around `folder` if there is one.
/// A check that fails does not stop the others. `options.root` is not used.
std::vector<MachineCheck> check_machine(const BuildOptions& options, const fs::path& folder);

/// Whether every required check passed.
bool can_build(const std::vector<MachineCheck>& checks);

} // namespace orchestrate
