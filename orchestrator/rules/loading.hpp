#pragma once

#include "support/binary.hpp"

/// Works out what the dynamic linker would load for a file, without loading anything.
namespace orchestrate {

class Observer;

/// Where libraries are looked for, apart from the run paths that the files themselves hold.
struct LibrarySearch {
  /// A finished build. Nothing in it ever changes, so its files are read without the observer.
  fs::path site;
  /// The package loads its bundled libraries before any search.
  fs::path bundled_folder;
  /// What LD_LIBRARY_PATH is taken to be.
  Strings path_variable;
  /// For a library that the dynamic linker would not find, and that the process must therefore have loaded by then.
  Strings last_folders;
  /// Sonames whose own needs are not followed, nor their content keyed. That spares hashing NVIDIA's large files.
  Strings trusted_sonames;
};

struct LoadedLibrary {
  /// As the library before it asks for it.
  std::string name;
  /// Empty if it was found nowhere.
  std::string file;
  binary::SharedLibrary tables;
  /// The position in the list of the library that first asks for it. The list's first entry has none.
  std::optional<size_t> needed_by;
};

/// `file` itself, and then each library in the order of loading. Empty if `file` is no shared library.
std::vector<LoadedLibrary> follow_libraries(Observer& observer, const LibrarySearch& search, const std::string& file);

} // namespace orchestrate
