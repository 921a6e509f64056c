#pragma once

#include "rules/bundles.hpp"
#include "rules/targets.hpp"

namespace orchestrate::rules {

/// Completes `site/` with the project's own files, and with those that make the generated package one.
void add_site(Context& context, const std::vector<Target>& targets, const BundledNeeds& bundled);

} // namespace orchestrate::rules
