#pragma once

#include "rules/context.hpp"
#include "rules/targets.hpp"

namespace orchestrate::rules {

/// The project's own files that are installed, by their path in the build. They are those of its packages, less what is
/// compiled, bundled or in `files.exclude`, and then with all that is in `files.include`.
std::map<std::string, Input> own_package_files(Context& context, const std::vector<Target>& targets);

} // namespace orchestrate::rules
