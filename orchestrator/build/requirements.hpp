#pragma once

#include "build/workspace.hpp"
#include "toolchain/install.hpp"

/// What must be installed before projects can be built.
namespace orchestrate {

/// Cython and pybind11, if the sources use them.
Strings python_build_requirements(Observer& observer, const std::vector<Manifest>& projects, int major);

/// One toolkit that serves all of the projects. `via` and `python` are left empty.
InstallRequest toolkit_to_install(Observer& observer, const std::vector<Manifest>& projects, int major);

/// Whether some project finds no toolkit. That is an error if one is named, or unless `can_fetch`.
bool lacks_toolkit(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                   const Python& python, bool can_fetch);

} // namespace orchestrate
