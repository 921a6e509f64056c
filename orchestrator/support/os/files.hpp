#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace orchestrate {
namespace fs = std::filesystem;
}

/// Files and folders.
namespace orchestrate::os {

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

private:
  int number_;
};

/// The letters are stored in records. A pipe, a socket or a device counts as missing.
enum class FileKind : char { missing = '-', file = 'f', executable = 'x', directory = 'd' };

inline bool is_file(FileKind kind) { return kind == FileKind::file || kind == FileKind::executable; }

struct FileStatus {
  FileKind kind = FileKind::missing;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  /// The inode's change time, which no program can set or preserve.
  int64_t changed_ns = 0;
  /// Device, inode, size and both times, as opaque bytes.
  std::string signature;
};

FileStatus status(const std::string& path);
/// Of a link itself, which counts as a file.
FileStatus link_status(const std::string& path);

/// With every link resolved, in three system calls however deep it lies. Empty when the path leads nowhere.
std::string real_path(const std::string& path);

/// The clock that stamps files: a file changed after this call has a time at or after it.
int64_t file_clock_ns();

/// False when the file cannot be opened.
bool read_chunks(const fs::path& path, const std::function<void(std::string_view)>& consume);
std::optional<std::string> read_file(const fs::path& path);

/// Creates the parent folders too.
void write_file(const fs::path& path, std::string_view bytes);

/// False when `from` cannot be read. Unlike fs::copy_file, this reports a full disk as one.
bool copy_content(const fs::path& from, const fs::path& to);

/// Readers see the old file or the new one. `temporary` must be on the same file system.
void replace_file(const fs::path& path, std::string_view bytes, const fs::path& temporary);

/// Swaps two folders in one step. False where the file system cannot.
bool exchange(const fs::path& first, const fs::path& second);

/// Sets the modification time to now, where that is allowed.
void touch(const fs::path& path);

/// A new folder with a unique name under `parent`.
fs::path make_unique_directory(const fs::path& parent);

/// Creates `path` as a folder, removing whatever else has that name.
void force_directory(const fs::path& path);

/// Throws an Error that names the path and the present errno.
[[noreturn]] void fail(std::string_view action, const fs::path& path);

} // namespace orchestrate::os
