#pragma once

#include "manifest/manifest.hpp"

#include <nlohmann/json_fwd.hpp>

namespace orchestrate {

/// The fields of Project in scripts/request.py.
nlohmann::json describe_project(Observer& observer, const Manifest& manifest);

} // namespace orchestrate
