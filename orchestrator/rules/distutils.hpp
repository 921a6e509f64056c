#pragma once

#include "rules/modules.hpp"

namespace orchestrate {

/// Adds to a module what the `# distutils:` lines at the top of its .pyx say, and those of each .pxd that it reaches.
/// A line that cannot be understood is a UsageError. For `packages`, see `find_modules`.
void apply_distutils_lines(Observer& observer, const Manifest& manifest, const Strings& packages, Module& module);

} // namespace orchestrate
