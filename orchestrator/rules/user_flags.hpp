#pragma once

#include "rules/context.hpp"

/// Users write the paths in a manifest's flags relative to the project, but commands run in a scratch folder.
namespace orchestrate::rules {

/// The flags of a compile or a link, with each relative path that exists in the project as commands spell it. Any other
/// is left alone, since it may be a name to search for, as in `-include stdint.h`.
Strings with_project_paths(Context& context, const Strings& flags);

} // namespace orchestrate::rules
