#pragma once

#include "support/text.hpp"

/// Ways to learn what a program looked at, besides its depfile.
namespace orchestrate {

/// The files that a linker named under --trace. Archive members count as their archive.
Strings parse_linker_trace(std::string_view text);

/// The names in a source's `__has_include` tests. A compiler reports such a file only if it goes on to read it.
Strings find_include_tests(std::string_view source);

/// Whether a source may have the assembler read a file, which no preprocessor sees.
bool may_embed_files(std::string_view source);

} // namespace orchestrate
