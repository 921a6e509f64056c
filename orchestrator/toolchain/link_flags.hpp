#pragma once

#include "support/text.hpp"

#include <functional>

/// Reads and adjusts the flags that users give to a link through GCC or Clang.
namespace orchestrate {

/// The words that reach the linker itself, however they are wrapped: "-z" and "now" for `-Wl,-z,now`.
Strings linker_words(const Strings& flags);

/// The objects and libraries that the flags name by their paths.
Strings files_linked(const Strings& flags);
/// The value of each -l.
Strings libraries_linked(const Strings& flags);

/// The folders that a linker's own arguments put on the run path.
Strings run_paths_among(const Strings& linker_words);

/// Without the marks of a group of libraries, since only some linkers allow one group within another.
Strings without_group_marks(const Strings& flags);

/// With some flags, older compilers link in code that makes the whole process flush tiny numbers to zero. This leaves
/// those out. The objects keep the arithmetic that they were compiled with.
Strings without_process_wide_arithmetic(const Strings& flags);

/// Those of a compile's flags without which its object cannot be linked.
Strings needed_at_link(const Strings& compile_flags);

/// Passes each file that the flags name for the linker to read through `moved`, which returns the path to use.
Strings with_linker_files(const Strings& flags, const std::function<std::string(const std::string&)>& moved);

} // namespace orchestrate
