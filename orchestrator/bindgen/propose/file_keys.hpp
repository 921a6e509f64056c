#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

#include <optional>
#include <set>

/// Guesses at the keys of a recipe that say where a library's files are. These functions read no file:
/// the caller looks. All paths are absolute, and those within the project's `root` are written relative to it.
namespace orchestrate {

struct HeaderFile {
  fs::path path;
  /// What it includes, as `#include` spells them.
  std::set<std::string> includes = {};
  /// Whether a folder beside it has its name, as acme/ has for acme.h.
  bool has_own_folder = false;
};

/// `headers`, `include-dirs` and, for a header under /usr, `declared-in`.
std::string propose_header_keys(const HeaderFile& header, const Strings& more_include_dirs, const fs::path& root);

/// The likely values of `-l`, best first, as "z" is for zlib.h. `prefix` is that of the library's functions.
Strings guess_library_stems(const std::string& library, const fs::path& header, const std::string& prefix);

/// Where a library usually lies: beside its header, or in a folder such as `lib` next to the header's or in `root`.
Strings guess_library_folders(const fs::path& header, const fs::path& root);

/// Whether a file's name is `lib<stem>.so`, with or without a version.
bool names_shared_library(const std::string& file_name, const std::string& stem);

struct LibraryFile {
  fs::path path;
  /// Empty if the file states none.
  std::string soname = {};
};

/// `soname` and, for a file within the project, `bundle`. If none was found, the soname is made from `stem`.
std::string propose_library_keys(const std::optional<LibraryFile>& found, const std::string& stem,
                                 const fs::path& root);

} // namespace orchestrate
