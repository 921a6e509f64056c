// Runs programs, and waits for them.

#include "support/os/process.hpp"

#include "support/error.hpp"
#include "support/os/environment.hpp"
#include "support/os/signals.hpp"
#include "support/os/spawn.hpp"
#include "support/os/terminal.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace orchestrate::os {
namespace {

Outcome wait_for(pid_t pid) {
  const InterruptibleGroup group(pid);
  int wait_status = 0;
  rusage usage = {};
  while (wait4(pid, &wait_status, 0, &usage) < 0 && errno == EINTR) {
  }
  const auto peak_memory_mib = static_cast<unsigned>(usage.ru_maxrss / 1024);
  if (WIFSIGNALED(wait_status)) {
    return {.signal = WTERMSIG(wait_status), .peak_memory_mib = peak_memory_mib};
  }
  return {.exit_status = WEXITSTATUS(wait_status), .peak_memory_mib = peak_memory_mib};
}

std::string captured(const Descriptor& file) {
  std::string bytes(lseek(file.get(), 0, SEEK_END), '\0');
  bytes.resize(std::max<ssize_t>(0, pread(file.get(), bytes.data(), bytes.size(), 0)));
  return bytes;
}

} // namespace

std::string Outcome::describe() const {
  if (signal == 0) {
    return fmt::format("exited with status {}", exit_status);
  }
  return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
}

Outcome run(const Command& command) {
  throw_if_interrupted();
  // Files, not pipes: a launcher's daemon may inherit them and never close them.
  const Descriptor out(memfd_create("stdout", MFD_CLOEXEC));
  const Descriptor err(memfd_create("stderr", MFD_CLOEXEC));
  if (!out || !err) {
    fail("capture the output of", command.argv.at(0));
  }
  const int child_out = command.show_output ? STDERR_FILENO : out.get();
  int child_err = command.show_output ? STDERR_FILENO : err.get();
  std::optional<CapturingTerminal> terminal;
  if (command.is_coloured && terminal.emplace()) {
    child_err = terminal->descriptor();
  }
  pid_t pid = 0;
  if (const int error = spawn(command, child_out, child_err, pid)) {
    return {.exit_status = 127,
            .err = fmt::format("cannot start {}: {}\n", command.argv[0], std::generic_category().message(error))};
  }
  Outcome outcome = wait_for(pid);
  throw_if_interrupted();
  outcome.out = captured(out);
  outcome.err = terminal && *terminal ? terminal->finish() : captured(err);
  return outcome;
}

void exec(const Strings& argv, const Variables& environment) {
  throw_if_interrupted();
  const Strings entries = environment_with(environment);
  execvpe(argv.at(0).c_str(), c_strings(argv).data(), c_strings(entries).data());
  fail("start", argv[0]);
}

Strings shared_libraries(const fs::path& program) {
  // A static program ignores the variable and runs, hence the harmless argument.
  const Outcome listed = run({.argv = {program, "--version"}, .environment = {{"LD_TRACE_LOADED_OBJECTS", "1"}}});
  Strings libraries;
  for (const auto& line : split(listed.out, "\n")) {
    // As in "libc.so.6 => /lib/libc.so.6 (0x00007f00)".
    const size_t start = line.find(" => /");
    const size_t end = line.rfind(" (0x");
    if (start < end && end != std::string::npos) {
      const size_t path_start = line.find('/', start);
      libraries.push_back(line.substr(path_start, end - path_start));
    }
  }
  return libraries;
}

} // namespace orchestrate::os
