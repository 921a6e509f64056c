#pragma once

#include "support/os/process.hpp"

#include <sys/types.h>

namespace orchestrate::os {

/// Starts the command as the leader of a new process group, with no input and with these descriptors for its output.
/// Returns an errno value, or 0 once the program runs.
int spawn(const Command& command, int out, int err, pid_t& pid);

} // namespace orchestrate::os
