#pragma once

#include "graph/planner.hpp"

namespace orchestrate {

/// The folder that holds the project's own top-level package: "src", "." or, with none, "".
std::string source_folder(Observer& observer, const Manifest& manifest);

/// The files under a folder, relative to it, without hidden files, backups and bytecode.
Strings files_under(Observer& observer, const fs::path& folder);

/// Completes `site/`: the project's own package, bundled libraries, and the files that make the
/// generated package one. Call it last.
void plan_site(Planner& planner);

} // namespace orchestrate
