#pragma once

#include "rules/context.hpp"
#include "rules/targets.hpp"

/// Finds the libraries that a target links to, both for the linker and for when it is loaded.
namespace orchestrate::rules {

/// The toolkit's file for a library's link name. Wheels lack the unversioned names that a linker would look for.
std::optional<SourcePath> find_toolkit_library(Context& context, const std::string& name);
/// The same in the toolkit that has nvcc.
std::optional<SourcePath> find_library_of_nvcc(Context& context, const std::string& name);

/// What a link needs besides what the target's keys say.
struct LinkNeeds {
  bool has_device_code = false;
  std::vector<const InstalledFramework*> frameworks;
  /// To follow the target's own.
  Strings more_libraries;
};

bool links_cuda_runtime(const TargetSettings& target, const LinkNeeds& needs);

/// Each name is looked for among the bundled libraries, then in the folders of installed packages, then in the toolkit,
/// and is otherwise left to the linker. Call it after `add_bundles`.
LinkSettings target_link_settings(Context& context, const Target& target, const LinkNeeds& needs);

/// The folders from which a link with these settings takes libraries, in order, as commands spell them.
Strings link_folders(Context& context, const LinkSettings& settings);

/// The archives and objects that the target's `libraries` and `link-flags` come down to. They may hold device code.
std::vector<SourcePath> find_static_inputs(Context& context, const Target& target);

/// The file that a linker takes for a library's name, or for ":file".
std::optional<SourcePath> find_in_folders(Context& context, const Strings& folders, const std::string& name);

} // namespace orchestrate::rules
