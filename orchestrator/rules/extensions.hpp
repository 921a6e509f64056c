#pragma once

#include "rules/context.hpp"
#include "rules/modules.hpp"
#include "rules/runtime.hpp"

namespace orchestrate::rules {

/// Compiles and links the hand-written modules. Call it after `add_bindings` and `add_bundles`, since they may
/// include and link what those publish.
void add_extensions(Context& context, const std::vector<Module>& modules, const Runtime& runtime);

} // namespace orchestrate::rules
