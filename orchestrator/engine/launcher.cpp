// What is particular to ccache, sccache and distcc.

#include "engine/launcher.hpp"

#include "support/log.hpp"

#include <fmt/core.h>

#include <atomic>

namespace orchestrate {
namespace {

std::atomic<bool> is_launcher_broken;

/// A cache hashes the preprocessor's output, which is not all: for nvcc, ccache sees the device side alone.
void add_our_key(const Launch& launch, os::Command& command) {
  constexpr const char* key_file = "launcher.key";
  os::write_file(command.directory / key_file, launch.key);
  Strings hashed_files = split(os::variable("CCACHE_EXTRAFILES"), ":");
  hashed_files.emplace_back(key_file);
  command.environment["CCACHE_EXTRAFILES"] = join(hashed_files, ":");
  command.environment["SCCACHE_C_CUSTOM_CACHE_BUSTER"] = os::variable("SCCACHE_C_CUSTOM_CACHE_BUSTER") + launch.key;
  // Any other cache must at least hash the arguments. Those known here are spared, since this one can show in an
  // object.
  if (!matches("ccache|sccache|distcc|icecc", fs::path(launch.launcher.front()).filename().string())) {
    command.argv.push_back(launch.key_option + launch.key);
  }
}

} // namespace

bool LaunchAttempt::is_worthwhile() { return !is_launcher_broken; }

LaunchAttempt::LaunchAttempt(Runner& runner, const Launch& launch, os::Command command)
    : launcher_(launch.launcher.front()) {
  add_our_key(launch, command);
  // The direct modes trust a list of headers, and so would hand back an old depfile. distcc would warn for each file
  // that it could not distribute.
  command.environment.insert(
      {{"CCACHE_NODIRECT", "1"}, {"CCACHE_NODEPEND", "1"}, {"SCCACHE_DIRECT", "false"}, {"DISTCC_FALLBACK", "0"}});
  command.argv.insert(command.argv.begin(), launch.launcher.begin(), launch.launcher.end());
  outcome_ = runner.run(command);
}

void LaunchAttempt::blame_launcher() const {
  if (!is_launcher_broken.exchange(true)) {
    const Strings lines = split(outcome_.err, "\n");
    log::warning(fmt::format("{} {}, so the build goes on without it: {}", launcher_, outcome_.describe(),
                             lines.empty() ? "it printed nothing" : lines[0]));
  }
}

os::Variables hidden_launcher_settings() {
  return {{"CCACHE_DISABLE", "1"}, {"SCCACHE_RECACHE", "1"}, {"SCCACHE_DIRECT", "false"}};
}

} // namespace orchestrate
