#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

/// Looks through a project's own files. Paths are relative to the project.
namespace orchestrate {

class Observer;
struct Manifest;

/// A top-level package or module that the project ships.
struct OwnPackage {
  /// The folder that holds it: "src", for example, or ".".
  std::string folder;
  /// "acme", or "single.py".
  std::string name;

  std::string path() const { return (fs::path(folder) / name).lexically_normal(); }
};

/// Those of `files.packages`. Without that key it is the top of `package`, or with no `package` the tops of the
/// targets and the project's name, as far as they exist in `src` or at the root.
std::vector<OwnPackage> own_packages(Observer& observer, const Manifest& manifest, int major);

/// The folders that hold them, each once. With no package, the project's root.
Strings source_folders(Observer& observer, const Manifest& manifest, int major);

/// The files under a folder, relative to it, without hidden files, backups and bytecode.
Strings files_under(Observer& observer, const fs::path& folder);

struct FileMatch {
  std::string file;
  /// What follows the pattern's fixed folders.
  fs::path rest;
};

/// The files that a path or a pattern names. A wildcard stands for no hidden file, unless the pattern has a hidden
/// part after it, and for nothing in `build`.
std::vector<FileMatch> match_files(Observer& observer, const fs::path& root, const std::string& pattern);
/// The same, but a folder stands for all the files in it.
std::vector<FileMatch> match_files_or_folder(Observer& observer, const fs::path& root, const std::string& pattern);
/// "; did you mean ...?" for a pattern that matches nothing, or "".
std::string nearest_file(Observer& observer, const fs::path& root, const std::string& pattern);

} // namespace orchestrate
