#pragma once

#include "rules/context.hpp"
#include "rules/runtime.hpp"
#include "rules/targets.hpp"

namespace orchestrate::rules {

/// Compiles and links the project's own modules, libraries and device code. Call it after `add_bindings` and
/// `add_bundles`, since they may include and link what those publish.
void add_targets(Context& context, const std::vector<Target>& targets, const Runtime& runtime);

} // namespace orchestrate::rules
