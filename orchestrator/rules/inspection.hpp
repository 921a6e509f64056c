#pragma once

#include "rules/project_graph.hpp"

/// Checks of a finished build that no compiler or linker makes: what its binaries load, and whether they can be loaded.
namespace orchestrate {

struct Python;

/// Fails for a build that must not be used, and returns warnings about a doubtful one. `site` is where the graph's
/// `site/` was published. All that decides the outcome is seen through the observer.
Strings inspect_binaries(Observer& observer, const Python& python, const GraphRequest& request,
                         const ProjectGraph& project, const fs::path& site);

} // namespace orchestrate
