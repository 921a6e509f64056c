// Examines, reads and writes files, where std::filesystem lacks the call or hides the cause of a failure.

#include "support/os/files.hpp"

#include "support/error.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>

namespace orchestrate::os {
namespace {

int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

FileStatus status_at(const std::string& path, int flags) {
  struct stat raw{};
  if (fstatat(AT_FDCWD, path.c_str(), &raw, flags) != 0) {
    return {};
  }
  FileStatus found;
  if (S_ISDIR(raw.st_mode)) {
    found.kind = FileKind::directory;
  } else if (S_ISREG(raw.st_mode) || S_ISLNK(raw.st_mode)) {
    found.kind = (raw.st_mode & 0111) ? FileKind::executable : FileKind::file;
  }
  found.size = raw.st_size;
  found.modified_ns = nanoseconds(raw.st_mtim);
  found.changed_ns = nanoseconds(raw.st_ctim);
  const std::array<uint64_t, 5> identity = {raw.st_dev, raw.st_ino, found.size,
                                            static_cast<uint64_t>(found.modified_ns),
                                            static_cast<uint64_t>(found.changed_ns)};
  found.signature.assign(reinterpret_cast<const char*>(identity.data()), sizeof identity);
  return found;
}

using Consumer = std::function<void(std::string_view)>;

void write_chunks(const fs::path& path, const std::function<void(const Consumer&)>& produce) {
  fs::create_directories(fs::absolute(path).parent_path());
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) {
    fail("write", path);
  }
  produce([&](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t count = write(file.get(), bytes.data(), bytes.size());
      if (count < 0) {
        fail("write", path);
      }
      bytes.remove_prefix(count);
    }
  });
  // A network file system may report a full disk only now.
  if (close(file.release()) != 0) {
    fail("write", path);
  }
}

} // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    close(number_);
  }
}

FileStatus status(const std::string& path) { return status_at(path, 0); }
FileStatus link_status(const std::string& path) { return status_at(path, AT_SYMLINK_NOFOLLOW); }

std::string real_path(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
  std::error_code ignored;
  return file ? fs::read_symlink("/proc/self/fd/" + std::to_string(file.get()), ignored).string() : "";
}

int64_t file_clock_ns() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanoseconds(now);
}

bool read_chunks(const fs::path& path, const std::function<void(std::string_view)>& consume) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  std::array<char, 1 << 16> buffer; // NOLINT(*-member-init): read() fills it
  ssize_t count = -1;
  while (file && (count = read(file.get(), buffer.data(), buffer.size())) > 0) {
    consume({buffer.data(), static_cast<size_t>(count)});
  }
  return count == 0;
}

std::optional<std::string> read_file(const fs::path& path) {
  std::string bytes;
  bytes.reserve(os::status(path).size);
  if (!read_chunks(path, [&](std::string_view chunk) { bytes += chunk; })) {
    return std::nullopt;
  }
  return bytes;
}

void write_file(const fs::path& path, std::string_view bytes) {
  write_chunks(path, [&](const Consumer& put) { put(bytes); });
}

bool copy_content(const fs::path& from, const fs::path& to) {
  bool whole = false;
  write_chunks(to, [&](const Consumer& put) { whole = read_chunks(from, put); });
  return whole;
}

void replace_file(const fs::path& path, std::string_view bytes, const fs::path& temporary) {
  write_file(temporary, bytes);
  fs::rename(temporary, path);
}

bool exchange(const fs::path& first, const fs::path& second) {
  return renameat2(AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), RENAME_EXCHANGE) == 0;
}

void touch(const fs::path& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

fs::path make_unique_directory(const fs::path& parent) {
  fs::create_directories(parent);
  std::string name = parent / "XXXXXXXX";
  if (!mkdtemp(name.data())) {
    fail("create a folder in", parent);
  }
  return name;
}

void force_directory(const fs::path& path) {
  if (os::status(path).kind != FileKind::directory) {
    force_directory(path.parent_path());
    unlink(path.c_str());
    fs::create_directory(path);
  }
}

void fail(std::string_view action, const fs::path& path) {
  const int cause = errno;
  std::string reason = std::generic_category().message(cause);
  if (cause == ENOSPC) {
    reason += "; free some space (`orchestrate gc` empties old builds) and try again";
  }
  throw Error("cannot {} {}: {}", action, path.string(), reason);
}

} // namespace orchestrate::os
