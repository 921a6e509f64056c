#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

/// The one reader of ELF binaries. It knows the 64-bit little-endian form, which every supported Linux uses.
namespace orchestrate::elf {

/// What a dynamically linked file offers and asks for. A dynamically linked program counts as one too.
struct SharedLibrary {
  /// "x86_64" or "aarch64"; empty for any other processor.
  std::string machine;
  /// Empty when it has none, as is usual for a Python module.
  std::string soname;
  /// The sonames that it links to.
  Strings needed;
  /// The folders of its RPATH and RUNPATH.
  Strings run_paths;
  /// It has an RPATH and no RUNPATH. Those folders go before LD_LIBRARY_PATH, and serve its libraries' needs too.
  bool passes_on_run_paths = false;
  /// The symbol versions that it asks of other libraries, such as "GLIBC_2.34".
  Strings needed_versions;
  /// "name" for each PyInit_name that it defines.
  Strings python_modules;
  /// From the marks that our builds leave in each object file, in rising order. A sound module has one.
  std::vector<int> cuda_majors;

  bool operator==(const SharedLibrary&) const = default;
};

/// Nothing for a file that is unreadable, of another kind, damaged or cut short. Only its tables are read, so a
/// large library costs no more than a small one.
std::optional<SharedLibrary> read_shared_library(const fs::path& file);

/// The same for a file's content.
std::optional<SharedLibrary> parse_shared_library(const std::string& content);

/// The names by which a shared library joins with others.
struct Symbols {
  Strings defined;
  /// Without the weak ones, which may stay undefined.
  Strings needed;
};

/// Nothing for a file that is no shared library, or has no table of sections.
std::optional<Symbols> read_symbols(const fs::path& file);

/// A shared library's content with these folders gone from its RPATH and RUNPATH, and their text erased. It is an
/// Error if the content is no shared library.
std::string without_run_paths(const std::string& content, const Strings& folders);

} // namespace orchestrate::elf
