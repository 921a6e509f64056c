// Appends to the log. It makes its system calls directly, since the C library's would lead back into the hooks.

#include "watcher/log.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace orchestrate::watcher {
namespace {

using os::AccessKind;
using os::Found;

/// Above the numbers that programs and shell scripts pick for themselves.
constexpr int lowest_log_descriptor = 200;

/// A copy, since a program may clear its environment.
char log_path[64];
int log_descriptor = -1;

int open_log() {
  const char* const named = getenv(os::watch_log_variable);
  if (!log_path[0] && named) {
    strncpy(log_path, named, sizeof log_path - 1);
  }
  return static_cast<int>(syscall(SYS_openat, AT_FDCWD, log_path, O_WRONLY | O_APPEND | O_CLOEXEC));
}

void append(const iovec* parts, int count) {
  if (writev(log_descriptor, parts, count) >= 0) {
    return;
  }
  // The log is not open yet, or the program has closed it. This may be a child that shares its parent's memory
  // but not its descriptors, so `log_descriptor` stays as it is.
  if (const int descriptor = open_log(); descriptor >= 0) {
    [[maybe_unused]] const ssize_t written = writev(descriptor, parts, count);
    close(descriptor);
  }
}

/// Writes an open folder's path, with no NUL, and returns its length.
size_t path_of_folder(int folder, char (&path)[PATH_MAX]) {
  long length = 0;
  if (folder == AT_FDCWD) {
    length = syscall(SYS_getcwd, path, sizeof path) - 1;
  } else {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    length = syscall(SYS_readlinkat, AT_FDCWD, link, path, sizeof path);
  }
  return length > 0 ? length : 0;
}

__attribute__((constructor)) void announce_program() {
  const int saved_errno = errno;
  if (const int descriptor = open_log(); descriptor >= 0) {
    log_descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, lowest_log_descriptor);
    close(descriptor);
  }
  // For a script these two differ: the second is its interpreter.
  note(AccessKind::started, Found::yes, AT_FDCWD, reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  char program[PATH_MAX] = {};
  syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
  note(AccessKind::started, Found::yes, AT_FDCWD, program);
  errno = saved_errno;
}

} // namespace

void note(AccessKind kind, Found found, int folder, const char* path) {
  if (!path || !path[0]) {
    return;
  }
  const int saved_errno = errno;
  char letters[] = {static_cast<char>(kind), static_cast<char>(found)};
  char start[PATH_MAX];
  char slash = '/';
  const bool is_relative = path[0] != '/';
  const iovec parts[] = {{.iov_base = letters, .iov_len = sizeof letters},
                         {.iov_base = start, .iov_len = is_relative ? path_of_folder(folder, start) : 0},
                         {.iov_base = &slash, .iov_len = is_relative ? 1U : 0U},
                         {.iov_base = const_cast<char*>(path), .iov_len = strlen(path) + 1}};
  append(parts, sizeof parts / sizeof parts[0]);
  errno = saved_errno;
}

void note_search_for_program(const char* name) {
  const char* folders = getenv("PATH");
  if (strchr(name, '/') || !folders) {
    note(AccessKind::executed, Found::unknown, AT_FDCWD, name);
    return;
  }
  while (*folders) {
    const size_t length = strcspn(folders, ":");
    char candidate[PATH_MAX];
    // An empty entry is the working folder.
    snprintf(candidate, sizeof candidate, "%.*s%s%s", static_cast<int>(length), folders, length ? "/" : "", name);
    note(AccessKind::executed, Found::unknown, AT_FDCWD, candidate);
    if (syscall(SYS_faccessat, AT_FDCWD, candidate, X_OK) == 0) {
      return;
    }
    folders += length + (folders[length] == ':');
  }
}

} // namespace orchestrate::watcher
