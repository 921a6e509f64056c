// The runner that starts real processes.

#include "engine/runner.hpp"

namespace orchestrate {

Runner& real_runner() {
  class RealRunner final : public Runner {
    os::Outcome run(const os::Command& command) override { return os::run(command); }
    os::Watched run_watched(const os::Command& command) override { return os::run_watched(command); }
  };
  static RealRunner runner;
  return runner;
}

} // namespace orchestrate
