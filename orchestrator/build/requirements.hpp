#pragma once

#include "manifest/manifest.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/install.hpp"
#include "toolchain/python.hpp"

/// What must be installed before projects can be built.
namespace orchestrate {

/// Cython and pybind11, if the sources use them.
Strings python_build_requirements(Observer& observer, const std::vector<Manifest>& projects, int major);

/// One toolkit that serves all of the projects. `via` and `python` are left for the caller.
InstallRequest toolkit_to_install(Observer& observer, const std::vector<Manifest>& projects, int major);

/// What a toolkit must have to build one line of a project. `named` are the values of --toolkit.
ToolkitRequest toolkit_request(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                               const Python& python);

/// Fails unless every project finds a toolkit.
void require_toolkits(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                      const Python& python);

/// Whether some project finds none, so that one should be fetched. A named toolkit that does not fit is still an error.
bool lacks_toolkit(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                   const Python& python);

} // namespace orchestrate
