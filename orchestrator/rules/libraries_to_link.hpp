#pragma once

#include "rules/context.hpp"
#include "rules/modules.hpp"

/// Finds the libraries that a hand-written module links to, both for the linker and for when it is loaded.
namespace orchestrate::rules {

/// The toolkit's file for a library's link name. Wheels lack the unversioned names that a linker would look for.
std::optional<SourcePath> find_toolkit_library(Context& context, const std::string& name);

/// Each name is looked for among the bundled libraries, then in the toolkit, and is otherwise left to the linker.
/// Call it after `add_bundles`.
LinkSettings module_link_settings(Context& context, const Module& module);

} // namespace orchestrate::rules
