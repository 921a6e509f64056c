#pragma once

#include "support/binary.hpp"

/// The one reader of ELF binaries. It knows the 64-bit little-endian form, which every supported Linux uses.
namespace orchestrate::elf {

using binary::SharedLibrary;
using binary::Symbols;

/// As `binary::read_shared_library`, for an ELF file alone.
std::optional<SharedLibrary> read_shared_library(const fs::path& file);

/// The same for a file's content.
std::optional<SharedLibrary> parse_shared_library(const std::string& content);

/// Nothing for a file that is no shared library, or has no table of sections.
std::optional<Symbols> read_symbols(const fs::path& file);

/// A shared library's content with these folders gone from its RPATH and RUNPATH, and their text erased. It is an
/// Error if the content is no shared library.
std::string without_run_paths(const std::string& content, const Strings& folders);

} // namespace orchestrate::elf
