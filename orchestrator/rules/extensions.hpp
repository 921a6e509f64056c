#pragma once

#include "rules/modules.hpp"
#include "rules/planner.hpp"

namespace orchestrate {

/// Compiles and links the hand-written modules. Call it after `plan_bindings` and `plan_bundles`.
void plan_extensions(Planner& planner, const std::vector<Module>& modules);

} // namespace orchestrate
