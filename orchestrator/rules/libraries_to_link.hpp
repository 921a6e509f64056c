#pragma once

#include "rules/context.hpp"
#include "rules/modules.hpp"

/// Finds the libraries that a hand-written module links to, both for the linker and for when it is loaded.
namespace orchestrate::rules {

/// The toolkit's file for a library's link name. Wheels lack the unversioned names that a linker would look for.
std::optional<SourcePath> find_toolkit_library(Context& context, const std::string& name);

/// Each name is looked for among the bundled libraries, then in the toolkit, and is otherwise left to the linker.
/// Call it after `add_bundles`.
/// `also` names more libraries, to follow the module's own.
LinkSettings module_link_settings(Context& context, const Module& module, const Strings& also);

/// The folders from which a link with these settings takes libraries, in order, as commands spell them.
Strings link_folders(Context& context, const LinkSettings& settings);

/// The archives and objects that the module's `libraries` and `link-flags` come down to. They may hold device code.
std::vector<SourcePath> find_static_inputs(Context& context, const Module& module);

} // namespace orchestrate::rules
