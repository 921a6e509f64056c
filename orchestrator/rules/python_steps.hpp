#pragma once

#include "rules/modules.hpp"
#include "rules/planner.hpp"

/// The steps that run in the target interpreter, through the scripts in bindings/tools.
namespace orchestrate {

/// The real path of a file or folder that an installed package has, or "".
std::string find_in_packages(Planner& planner, const std::string& path);

/// Translates a .pyx, and returns the generated C++ file.
std::string add_cythonize(Planner& planner, const Module& module, const std::string& source);

/// Writes each module's .pyi by importing it, unless the project has one. Call it once the rest of
/// `site/` is planned.
void plan_module_stubs(Planner& planner, const std::vector<Module>& modules);

} // namespace orchestrate
