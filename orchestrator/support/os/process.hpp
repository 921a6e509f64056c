#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

#include <map>

/// Other programs, and this one's own signals and environment.
namespace orchestrate::os {

using Variables = std::map<std::string, std::string>;

struct Command {
  Strings argv;
  fs::path directory = {};
  /// Added to this process's own environment.
  Variables environment = {};
  /// Without it, the program gets `environment` alone.
  bool inherits_environment = true;
  /// Sends both streams to our stderr as they come, instead of capturing them.
  bool show_output = false;
  /// Its stderr is captured through a terminal, so that it colours its messages.
  bool is_coloured = false;
};

struct Outcome {
  int exit_status = 0;
  /// The signal that killed it, or 0.
  int signal = 0;
  std::string out;
  std::string err;
  /// Of the largest single process, be it the program's own or one that it waited for.
  unsigned peak_memory_mib = 0;

  bool succeeded() const { return exit_status == 0 && signal == 0; }
  /// "exited with status 1", or the signal and its likely cause.
  std::string describe() const;
};

/// Runs argv, with no shell and no stdin, in a process group of its own. A program that cannot be
/// started gives status 127.
Outcome run(const Command& command);

/// Replaces this process.
[[noreturn]] void exec(const Strings& argv, const Variables& environment);

/// From here on SIGINT, SIGTERM and SIGHUP end all children and make `run` throw Interrupted.
void handle_interrupts();
void throw_if_interrupted();
/// Dies of the signal that interrupted us, as shells and make expect.
[[noreturn]] void exit_interrupted();

/// The shared libraries that the dynamic loader maps for a program.
Strings shared_libraries(const fs::path& program);

/// Empty when unset.
std::string variable(const char* name);
fs::path own_executable();

} // namespace orchestrate::os
