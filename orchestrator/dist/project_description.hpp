#pragma once

#include "manifest/manifest.hpp"

#include <nlohmann/json_fwd.hpp>

namespace orchestrate {

/// The fields of Project in scripts/request.py. Where those differ by line, they are that major's.
nlohmann::json describe_project(Observer& observer, const Manifest& manifest, int major);

} // namespace orchestrate
