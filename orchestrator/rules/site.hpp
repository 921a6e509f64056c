#pragma once

#include "rules/modules.hpp"
#include "rules/planner.hpp"

namespace orchestrate {

/// The folder that holds the project's own top-level package: "src", "." or, with none, "".
std::string source_folder(Observer& observer, const Manifest& manifest);

/// The files under a folder, relative to it, without hidden files, backups and bytecode, and
/// without the subfolder `skipped`.
Strings files_under(Observer& observer, const fs::path& folder, const std::string& skipped = "");

/// Completes `site/` with the project's own package, less the sources of its modules, and with the
/// files that make the generated package one. `bundled` is what `plan_bundles` returned.
void plan_site(Planner& planner, const std::map<std::string, Strings>& bundled);

} // namespace orchestrate
