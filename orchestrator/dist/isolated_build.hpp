#pragma once

#include "build/workspace.hpp"

/// What an installer must put into the empty environment in which it builds a project.
namespace orchestrate {

/// The Python packages that the sources need, and NVIDIA's wheels for a toolkit or for what one lacks.
Strings build_requirements(const BuildOptions& options);

} // namespace orchestrate
