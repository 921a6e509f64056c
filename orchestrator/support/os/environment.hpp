#pragma once

#include "support/os/process.hpp"

namespace orchestrate::os {

/// The variables as "NAME=value" entries.
Strings environment_of(const Variables& variables);
/// The same for this process's environment with `added` laid over it.
Strings environment_with(const Variables& added);
/// Such entries, or arguments, as exec takes them. The pointers last as long as `strings` does.
std::vector<char*> c_strings(const Strings& strings);

} // namespace orchestrate::os
