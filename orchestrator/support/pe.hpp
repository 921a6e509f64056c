#pragma once

#include "support/binary.hpp"

/// The one reader of Windows' binaries.
namespace orchestrate::pe {

struct Dll {
  binary::SharedLibrary library;
  binary::Symbols symbols;
};

/// Nothing for a file that is unreadable, no DLL, damaged or cut short. Of a 32-bit DLL it tells only that its machine
/// is none of ours.
std::optional<Dll> read_dll(const fs::path& file);

/// The same for a file's content.
std::optional<Dll> parse_dll(const std::string& content);

} // namespace orchestrate::pe
