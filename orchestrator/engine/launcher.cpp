// Uses a shared cache or a remote compiler without depending on it.

#include "engine/launcher.hpp"

#include "support/log.hpp"

#include <fmt/core.h>

#include <atomic>

namespace orchestrate {

os::Outcome run_with_launcher(Runner& runner, const Strings& launcher, const os::Command& command) {
  static std::atomic<bool> is_broken;
  if (is_broken) {
    return runner.run(command);
  }
  os::Command launched = command;
  launched.argv.insert(launched.argv.begin(), launcher.begin(), launcher.end());
  os::Outcome through_launcher = runner.run(launched);
  if (through_launcher.succeeded()) {
    return through_launcher;
  }
  os::Outcome alone = runner.run(command);
  if (alone.succeeded() && !is_broken.exchange(true)) {
    const Strings lines = split(through_launcher.err, "\n");
    log::warning(fmt::format("{} {}, so the build goes on without it: {}", launcher[0], through_launcher.describe(),
                             lines.empty() ? "it printed nothing" : lines[0]));
  }
  return alone;
}

os::Variables launcher_settings() {
  // The direct modes trust a list of headers, and so miss a new one that shadows another. distcc
  // would warn for each file that it could not distribute.
  return {{"CCACHE_NODIRECT", "1"}, {"CCACHE_NODEPEND", "1"}, {"SCCACHE_DIRECT", "false"}, {"DISTCC_FALLBACK", "0"}};
}

} // namespace orchestrate
