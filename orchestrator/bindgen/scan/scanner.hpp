#pragma once

#include "bindgen/model/declarations.hpp"

/// Headers in, declarations out.
namespace orchestrate {

inline constexpr size_t most_declarations = 200'000;

struct Scan {
  c::Declarations declarations;
  Strings files_read;
};

/// Parses the file `source_path` as C++ and returns what the files matching `own_files` declare.
/// Any parse error is an Error that holds clang's messages, since clang would carry on regardless.
Scan scan_headers(const std::string& source_path, const Strings& own_files, const Strings& clang_arguments);

} // namespace orchestrate
