#pragma once

#include "rules/context.hpp"

namespace orchestrate::rules {

/// Makes sure that each module published so far is what an import of its name gets. `files` are the project's own, by
/// their path in the build. A binary left from some other build is removed from them, with a warning. Python source
/// that would be imported in a module's place is a UsageError.
void remove_shadowing_files(Context& context, std::map<std::string, Input>& files);

} // namespace orchestrate::rules
