#pragma once

#include "support/os/watch.hpp"

namespace orchestrate {

/// Starts the programs of a build. Tests put a fake here. Several threads call it at once.
class Runner {
public:
  virtual ~Runner() = default;
  /// Waits for the program to end.
  virtual os::Outcome run(const os::Command& command) = 0;
  /// The same, and tells which files it touched.
  virtual os::Watched run_watched(const os::Command& command) = 0;
};

Runner& real_runner();

} // namespace orchestrate
