#pragma once

#include "rules/targets.hpp"

namespace orchestrate {

/// Adds to a module what the `# distutils:` lines at the top of its .pyx say, and those of each .pxd that it reaches.
/// A line that cannot be understood is a UsageError. For `packages`, see TargetSearch.
void apply_distutils_lines(Observer& observer, const Manifest& manifest, int major, const Strings& packages,
                           Target& module);

} // namespace orchestrate
