#pragma once

#include "rules/modules.hpp"

namespace orchestrate {

/// The name that the runtime's module has in the package's `_internal`, unless a user's module has that name.
inline constexpr const char* usual_runtime_name = "utils";

/// That name for one line of a project, given its modules. Nothing if the project has no use for the runtime.
std::optional<std::string> runtime_name(Observer& observer, const Manifest& manifest,
                                        const std::vector<Module>& modules);

} // namespace orchestrate
