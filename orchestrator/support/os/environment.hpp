#pragma once

#include "support/os/process.hpp"

namespace orchestrate::os {

/// This process's environment with `added` laid over it, as "NAME=value" entries.
Strings environment_with(const Variables& added);

} // namespace orchestrate::os
