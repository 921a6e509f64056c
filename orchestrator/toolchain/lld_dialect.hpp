#pragma once

#include "toolchain/compiler.hpp"

#include <functional>

/// The fetched cross compiler has no driver for links, so GCC's flags are turned into lld's own here.
namespace orchestrate {

/// The file that a linker would take for the value of a -l among those folders, or "".
using LibraryFinder = std::function<std::string(const Strings& folders, const std::string& name)>;

/// `arguments` are those of a GCC that links a shared library. A flag that has no counterpart is an Error.
Strings lld_command(const Compiler& compiler, const Strings& arguments, const LibraryFinder& find_library);

} // namespace orchestrate
