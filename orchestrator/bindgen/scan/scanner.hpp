#pragma once

#include "bindgen/model/declarations.hpp"
#include "bindgen/scan/parser.hpp"

/// Headers in, declarations out.
namespace orchestrate {

inline constexpr size_t most_declarations = 200'000;

struct Scan {
  c::Declarations declarations;
  Strings files_read;
};

/// Returns what the library's own files declare, read as C++ or else as C. If the real compiler too refuses them in
/// both languages, that is an Error that holds clang's messages.
Scan scan_headers(const ScanOrder& order);

} // namespace orchestrate
