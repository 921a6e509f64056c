#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

/// What a shared library offers and asks for, whether it is an ELF file or a DLL.
namespace orchestrate::binary {

/// A dynamically linked ELF program counts as one too.
struct SharedLibrary {
  /// "x86_64" or "aarch64"; empty for any other processor.
  std::string machine;
  /// Empty when it has none, as is usual for a Python module. A DLL is known by its file's name alone.
  std::string soname;
  /// The sonames or DLLs that it links to.
  Strings needed;
  /// The folders of its RPATH and RUNPATH.
  Strings run_paths;
  /// It has an RPATH and no RUNPATH. Those folders go before LD_LIBRARY_PATH, and serve its libraries' needs too.
  bool passes_on_run_paths = false;
  /// The symbol versions that it asks of other libraries, such as "GLIBC_2.34".
  Strings needed_versions;
  /// "name" for each PyInit_name that it defines.
  Strings python_modules;
  /// From the marks of bindings/include/orchestrate/linkage.h, in rising order. A sound module has one.
  std::vector<int> cuda_majors;
  bool is_dll = false;

  bool operator==(const SharedLibrary&) const = default;
};

/// The names by which a shared library joins with others.
struct Symbols {
  Strings defined;
  /// Without the weak ones, which may stay undefined.
  Strings needed;
};

/// Nothing for a file that is unreadable, of another kind, damaged or cut short. Only its tables are read, so a
/// large library costs no more than a small one.
std::optional<SharedLibrary> read_shared_library(const fs::path& file);

/// Nothing for a file that is no shared library, or for an ELF file with no table of sections.
std::optional<Symbols> read_symbols(const fs::path& file);

} // namespace orchestrate::binary
