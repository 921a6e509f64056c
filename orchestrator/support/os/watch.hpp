#pragma once

#include "support/os/access.hpp"
#include "support/os/process.hpp"

/// Runs a program, and learns every file that it and its children open or look for.
///
/// The dynamic loader puts the watcher into each process, and reports its own searches. That needs no privilege, costs
/// almost nothing and works under a debugger. It cannot reach into a statically linked program, which shows as one that
/// was `executed` and never `started`.
namespace orchestrate::os {

struct Access {
  AccessKind kind = AccessKind::read;
  Found found = Found::unknown;
  /// Absolute. Its links and dots are as the program spelled them.
  std::string path;
};

struct Watched {
  Outcome outcome;
  /// In the order in which they happened, except that the loader's come last.
  std::vector<Access> accesses;
};

/// The command's folder must be a scratch folder, since the loader leaves its reports there.
Watched run_watched(Command command);

} // namespace orchestrate::os
