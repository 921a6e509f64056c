#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace orchestrate {

class Workspace;

/// Library name to its description (see `emit::File::description`), for one major. This scans headers
/// and compiles nothing.
nlohmann::json describe_libraries(Workspace& workspace, int major);

/// What the scanner writes for the workspace's only library.
std::string scan_library(Workspace& workspace, int major);

} // namespace orchestrate
