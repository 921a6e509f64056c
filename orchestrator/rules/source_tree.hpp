#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

/// Looks through a project's own files.
namespace orchestrate {

class Observer;
struct Manifest;

/// The first part of the manifest's `package`.
std::string top_package(const Manifest& manifest);

/// The folder that holds the project's own top-level package: "src", "." or, with none, "".
std::string source_folder(Observer& observer, const Manifest& manifest);

/// The files under a folder, relative to it, without hidden files, backups and bytecode, and
/// without the subfolder `skipped`.
Strings files_under(Observer& observer, const fs::path& folder, const std::string& skipped = "");

} // namespace orchestrate
