#pragma once

#include "support/os/access.hpp"

/// The watcher's side of the log.
namespace orchestrate::watcher {

/// A relative `path` starts at the open folder `folder`, or with AT_FDCWD at the working one.
/// This allocates nothing and keeps errno, so it may run anywhere, even between vfork and exec.
void note(os::AccessKind kind, os::Found found, int folder, const char* path);

/// Notes each place in PATH where a program's name would be tried, up to the one that has it.
void note_search_for_program(const char* name);

} // namespace orchestrate::watcher
