// Locks and leases. Both belong to an open file and not to a process, so they keep threads apart too.

#include "support/os/lock.hpp"

#include "support/os/process.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace orchestrate::os {

Descriptor lock_byte(const fs::path& path, uint64_t offset) {
  // Damaged state must never stop a build.
  if (os::status(path).kind == FileKind::directory) {
    fs::remove_all(path);
  }
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file) {
    fail("lock", path);
  }
  struct flock range{};
  range.l_type = F_WRLCK;
  // An offset is signed, and the range's end must fit too.
  range.l_start = static_cast<off_t>(offset >> 2U);
  range.l_len = 1;
  // Polling keeps every waiting thread responsive to Ctrl-C.
  while (fcntl(file.get(), F_OFD_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) {
      fail("lock", path);
    }
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return file;
}

Descriptor take_lease(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  flock(file.get(), LOCK_SH);
  return file;
}

bool is_still_at(const Descriptor& file, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

void keep_across_exec(const Descriptor& lease) { fcntl(lease.get(), F_SETFD, 0); }

std::optional<Descriptor> claim_if_unused(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return std::nullopt;
  }
  return file;
}

} // namespace orchestrate::os
