#pragma once

#include "rules/bundles.hpp"

namespace orchestrate::rules {

/// Completes `site/` with the project's own package, less the sources of its modules, and with the
/// files that make the generated package one.
void add_site(Context& context, const BundledNeeds& bundled);

} // namespace orchestrate::rules
