#include "support/os/process.hpp"

#include "support/error.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

namespace orchestrate::os {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<int> received_signal;
std::array<std::atomic<pid_t>, 1024> running_groups;

void on_interrupt(int signal) {
  // The first signal lets compilers remove their temporary files; a second does not wait.
  const int forwarded = received_signal.exchange(signal) == 0 ? SIGTERM : SIGKILL;
  for (const auto& group : running_groups) {
    if (const pid_t pid = group.load()) {
      kill(-pid, forwarded);
    }
  }
}

std::vector<char*> c_strings(const Strings& strings) {
  std::vector<char*> pointers;
  for (const auto& string : strings) {
    pointers.push_back(const_cast<char*>(string.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

Strings environment_with(const Variables& added) {
  Strings entries;
  for (char** entry = environ; *entry; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : added) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

/// Returns an errno value.
int spawn(const Command& command, int out, int err, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
  if (!command.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const Strings environment = environment_with(command.environment);
  const int error = posix_spawnp(&pid, command.argv.at(0).c_str(), &actions, &attributes,
                                 c_strings(command.argv).data(), c_strings(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

int wait_for(pid_t pid) {
  auto* const slot = std::ranges::find_if(running_groups, [&](std::atomic<pid_t>& candidate) {
    pid_t vacant = 0;
    return candidate.compare_exchange_strong(vacant, pid);
  });
  if (received_signal) {
    kill(-pid, SIGTERM);
  }
  int wait_status = 0;
  while (waitpid(pid, &wait_status, 0) < 0 && errno == EINTR) {
  }
  if (received_signal) {
    kill(-pid, SIGKILL);
  }
  if (slot != running_groups.end()) {
    *slot = 0;
  }
  return wait_status;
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
  return fmt::format("was killed by signal {} ({}){}", signal, strsignal(signal),
                     signal == SIGKILL ? "; if memory ran out, try a lower -j" : "");
}

Outcome run(const Command& command) {
  throw_if_interrupted();
  // Files, not pipes: a launcher's daemon may inherit them and never close them.
  const Descriptor out(memfd_create("stdout", MFD_CLOEXEC));
  const Descriptor err(memfd_create("stderr", MFD_CLOEXEC));
  if (!out || !err) {
    fail("capture the output of", command.argv.at(0));
  }
  pid_t pid = 0;
  if (const int error = command.show_output ? spawn(command, STDERR_FILENO, STDERR_FILENO, pid)
                                            : spawn(command, out.get(), err.get(), pid)) {
    return {127, 0, "", fmt::format("cannot start {}: {}\n", command.argv[0], std::generic_category().message(error))};
  }
  const int wait_status = wait_for(pid);
  throw_if_interrupted();
  return {WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0, WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0,
          captured(out), captured(err)};
}

void exec(const Strings& argv, const Variables& environment) {
  throw_if_interrupted();
  const Strings entries = environment_with(environment);
  execvpe(argv.at(0).c_str(), c_strings(argv).data(), c_strings(entries).data());
  fail("start", argv[0]);
}

void handle_interrupts() {
  for (const int signal : stop_signals) {
    // Under nohup, SIGHUP stays ignored.
    if (std::signal(signal, on_interrupt) == SIG_IGN && signal == SIGHUP) {
      std::signal(signal, SIG_IGN);
    }
  }
}

void throw_if_interrupted() {
  if (received_signal) {
    throw Interrupted();
  }
}

void exit_interrupted() {
  std::signal(received_signal, SIG_DFL);
  raise(received_signal);
  _exit(128 + received_signal);
}

Strings shared_libraries(const fs::path& program) {
  // A static program ignores the variable and runs, hence the harmless argument.
  const Outcome listed = run({.argv = {program, "--version"}, .environment = {{"LD_TRACE_LOADED_OBJECTS", "1"}}});
  Strings libraries;
  for (const auto& line : split(listed.out, "\n")) {
    const size_t start = line.find(" => /");
    const size_t end = line.rfind(" (0x");
    if (start < end && end != std::string::npos) {
      libraries.push_back(line.substr(start + 4, end - start - 4));
    }
  }
  return libraries;
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value ? value : "";
}

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

size_t terminal_width() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") {
    return 0;
  }
  return size.ws_col ? size.ws_col : 80;
}

} // namespace orchestrate::os
