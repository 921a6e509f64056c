#pragma once

#include "engine/runner.hpp"

namespace orchestrate {

/// Runs a compile through a launcher such as ccache or distcc. If that fails, the command runs again by itself,
/// and that outcome counts. Once a launcher has failed where the command alone did not, the whole process does
/// without it, and warns once.
os::Outcome run_with_launcher(Runner& runner, const Strings& launcher, const os::Command& command);

/// For every command, since a launcher may also hide behind the compiler's name.
os::Variables launcher_settings();

} // namespace orchestrate
