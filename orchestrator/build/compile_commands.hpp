#pragma once

#include "rules/project_graph.hpp"

namespace orchestrate {

/// The text of compile_commands.json: the graph's compiles with real paths, to be run in the build's `folder`.
/// They write nothing there.
std::string compile_commands(const ProjectGraph& project, const fs::path& folder);

} // namespace orchestrate
