#pragma once

#include "build/workspace.hpp"

#include <set>

/// What the real library behind a recipe has, where that is on this machine.
namespace orchestrate {

/// Looks where the loader would in a build for this machine, as far as that can be told without running it.
std::optional<fs::path> find_real_library(Workspace& workspace, const Recipe& recipe, int major);

/// The symbols that a look-up in the file finds: its own, and those of the libraries beside it that it links to.
std::set<std::string> exports_of(const fs::path& library);

} // namespace orchestrate
