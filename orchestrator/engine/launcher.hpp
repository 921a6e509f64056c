#pragma once

#include "engine/action.hpp"
#include "engine/runner.hpp"

/// Uses a shared cache or a remote compiler without depending on it, and without trusting its key.
namespace orchestrate {

struct Launch {
  /// A program such as ccache, with its arguments.
  Strings launcher;
  /// Stands for all that decides the result. The launcher is made to take it into its own key.
  Digest key;
  /// See `Command::key_option`.
  std::string key_option;
};

/// One compile through a launcher. If it fails, the command should run again by itself, and that outcome counts.
class LaunchAttempt {
public:
  /// False once a launcher has failed where the command alone did not. The whole process then does without it.
  static bool is_worthwhile();

  LaunchAttempt(Runner& runner, const Launch& launch, os::Command command);
  const os::Outcome& outcome() const { return outcome_; }
  /// Says that the command, which failed in the launcher, works by itself. This warns once.
  void blame_launcher() const;

private:
  std::string launcher_;
  os::Outcome outcome_;
};

/// For a command that runs by itself. A cache that hides in a wrapper script must not answer for it.
os::Variables hidden_launcher_settings();

} // namespace orchestrate
