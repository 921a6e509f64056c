#pragma once

#include "build/workspace.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

/// Library name to its description (see `emit::description`), for one major. This scans headers
/// and compiles nothing.
nlohmann::json describe_libraries(Workspace& workspace, int major);

} // namespace orchestrate
