#pragma once

#include "support/digest.hpp"
#include "support/os/files.hpp"

namespace orchestrate {

/// The files that a build reads, and the clock that stamps them. Tests put a fake here, and so can move the clock
/// and time an edit exactly. Paths are absolute, and each call may come from any thread.
class Disk {
public:
  virtual ~Disk() = default;

  virtual os::FileStatus status(const std::string& path) = 0;
  /// Of a link itself, where `status` follows it.
  virtual os::FileStatus link_status(const std::string& path) = 0;
  /// Empty unless the path is a link.
  virtual std::string link_target(const std::string& path) = 0;
  virtual std::optional<std::string> read(const std::string& path) = 0;
  /// Empty when the file cannot be read.
  virtual Digest digest(const std::string& path) = 0;
  /// The names in a folder, in any order. Empty when there is no such folder.
  virtual Strings list(const std::string& folder) = 0;
  /// See `os::files_and_folders`.
  virtual Strings files_and_folders(const std::string& folder) = 0;
  /// With every link resolved. Empty when the path leads nowhere.
  virtual std::string real_path(const std::string& path) = 0;
  /// A file that changes after this call is stamped at or after the time returned.
  virtual int64_t now_ns() = 0;
};

Disk& real_disk();

} // namespace orchestrate
