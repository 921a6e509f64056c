#pragma once

#include "bindgen/model/declarations.hpp"
#include "bindgen/propose/entry.hpp"
#include "support/os/files.hpp"

#include <optional>

/// Where the shared library that goes with a header is. All paths are absolute.
namespace orchestrate {

struct LibraryQuest {
  fs::path root;
  fs::path header;
  /// The likely values of `-l`, best first.
  Strings stems;
  /// If the user has named it, no other will do.
  std::string soname;
  /// The toolkit's and the linker's, where a library is found at run time with no further key.
  Strings known_folders;
  int cuda_major = 0;
};

/// The likely values of `-l`, as "z" is for zlib.h. `prefix` is that of the library's functions.
Strings guess_library_stems(const std::string& library, const fs::path& header, const std::string& prefix);

/// A file counts only if it exports some of the declared functions.
std::optional<fs::path> find_library_file(const LibraryQuest& quest, const c::Declarations& declarations);

/// Nothing unless the CUDA libraries that it links to tell.
std::optional<int> cuda_major_of(const fs::path& file);

/// `soname`, and what else it takes to load the file. With no file and no word from the user, the soname is `false`.
propose::Entries library_keys(const LibraryQuest& quest, const std::optional<fs::path>& file);

} // namespace orchestrate
