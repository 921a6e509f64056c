#pragma once

#include "rules/targets.hpp"

namespace orchestrate {

/// The name that the runtime's module has in the package's `_internal`, unless a user's module has that name.
inline constexpr const char* usual_runtime_name = "utils";

/// That name for one line of a project, given its targets. Nothing if the project has no use for the runtime.
std::optional<std::string> runtime_name(Observer& observer, const Manifest& manifest, int major,
                                        const std::vector<Target>& targets);

} // namespace orchestrate
