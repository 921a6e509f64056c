// Starts a program, as posix_spawnp would. That cannot change the child's folder before glibc 2.29.

#include "support/os/spawn.hpp"

#include "support/os/environment.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace orchestrate::os {
namespace {

/// All that the child needs, made beforehand: it shares our memory until it executes, so it must not allocate.
struct Child {
  std::vector<char*> places;
  std::vector<char*> argv;
  std::vector<char*> environment;
  const char* directory;
  int out;
  int err;
  /// Takes an errno value if the program cannot be started, and closes by itself if it can.
  int failure_pipe;
  sigset_t signal_mask;
};

/// The paths to try in turn. execvpe would search too, but hands a program for another processor to the shell.
Strings places_of(const std::string& program) {
  if (program.empty() || program.find('/') != std::string::npos) {
    return {program};
  }
  const char* const named = getenv("PATH");
  const std::string folders = std::string(named ? named : "/bin:/usr/bin") + ':';
  Strings places;
  for (size_t start = 0, end = 0; (end = folders.find(':', start)) != std::string::npos; start = end + 1) {
    // An empty entry is the working folder.
    places.push_back(fs::path(folders.substr(start, end - start)) / program);
  }
  return places;
}

/// Our handlers would act on the parent's memory. What is ignored stays so, as it does through exec.
void drop_signal_handlers() {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN && action.sa_handler != SIG_DFL) {
      std::signal(number, SIG_DFL);
    }
  }
}

/// dup2 of a descriptor onto itself would leave it to be closed by exec.
bool redirect(int from, int to) { return (from == to ? fcntl(to, F_SETFD, 0) : dup2(from, to)) >= 0; }

/// Returns only if it fails, with an errno value.
int execute(const Child& child) {
  drop_signal_handlers();
  // Input goes last: if we were started without one, `out` may have its number.
  if (setpgid(0, 0) != 0 || !redirect(child.out, STDOUT_FILENO) || !redirect(child.err, STDERR_FILENO)) {
    return errno;
  }
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing < 0 || !redirect(nothing, STDIN_FILENO) || (child.directory[0] && chdir(child.directory) != 0)) {
    return errno;
  }
  pthread_sigmask(SIG_SETMASK, &child.signal_mask, nullptr);
  bool was_denied = false;
  for (char* const* place = child.places.data(); *place; ++place) {
    execve(*place, child.argv.data(), child.environment.data());
    was_denied = was_denied || errno == EACCES;
    if (!(errno == EACCES || errno == ENOENT || errno == ENOTDIR || errno == ESTALE)) {
      return errno;
    }
  }
  return was_denied ? EACCES : errno;
}

/// A function of its own, so that the child overwrites no variable of the caller's on the stack that they share.
[[gnu::noinline]] pid_t start(const Child& child) {
  // NOLINTBEGIN(clang-analyzer-*fork): fork would copy the page tables for each command. `execute` is safe here.
  const pid_t pid = vfork(); // NOLINT(bugprone-unsafe-functions): posix_spawn cannot change folder in glibc 2.28
  if (pid == 0) {
    const int error = execute(child);
    [[maybe_unused]] const ssize_t written = write(child.failure_pipe, &error, sizeof error);
    _exit(127);
  }
  // NOLINTEND(clang-analyzer-*fork)
  return pid;
}

} // namespace

int spawn(const Command& command, int out, int err, pid_t& pid) {
  const Strings places = places_of(command.argv.at(0));
  const Strings environment =
      command.inherits_environment ? environment_with(command.environment) : environment_of(command.environment);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return errno;
  }
  const Descriptor failures(ends[0]);
  Descriptor failure_pipe(ends[1]);
  Child child = {.places = c_strings(places),
                 .argv = c_strings(command.argv),
                 .environment = c_strings(environment),
                 .directory = command.directory.c_str(),
                 .out = out,
                 .err = err,
                 .failure_pipe = failure_pipe.get()};

  // No handler may run in the child before it has dropped them.
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_SETMASK, &all_signals, &child.signal_mask);
  pid = start(child);
  int error = pid < 0 ? errno : 0;
  failure_pipe = Descriptor();
  if (pid > 0 && read(failures.get(), &error, sizeof error) > 0) {
    waitpid(pid, nullptr, 0);
  }
  pthread_sigmask(SIG_SETMASK, &child.signal_mask, nullptr);
  return error;
}

} // namespace orchestrate::os
