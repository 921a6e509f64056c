#pragma once

#include "rules/bundles.hpp"
#include "rules/modules.hpp"

namespace orchestrate::rules {

/// Completes `site/` with the project's own package, less the sources of its modules, and with the
/// files that make the generated package one.
void add_site(Context& context, const std::vector<Module>& modules, const BundledNeeds& bundled);

} // namespace orchestrate::rules
