#pragma once

#include "rules/planner.hpp"

namespace orchestrate {

/// Where a library's staged file goes in the build.
std::string bundled_path(const Planner& planner, const Recipe& recipe);

/// Publishes the staged libraries. Returns, for each soname, the other bundled ones that it links to.
std::map<std::string, Strings> plan_bundles(Planner& planner);

} // namespace orchestrate
