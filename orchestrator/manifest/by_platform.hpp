#pragma once

#include "manifest/document.hpp"
#include "manifest/platform.hpp"

/// What differs by platform in a manifest or a recipe is settled before anything else reads it.
namespace orchestrate {

/// Picks from each table such as `{ windows = ..., default = ... }` within this one. A key that has no value for the
/// platform disappears, and so does a table whose `platforms` leave it out.
Node for_platform(const Node& table, Platform platform);

/// Reads a list of platforms and systems, such as ["linux", "windows-x86_64"].
std::vector<Platform> read_platforms(const Node& list);

} // namespace orchestrate
