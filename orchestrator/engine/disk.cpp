// The disk of the machine that the tool runs on.

#include "engine/disk.hpp"

#include "support/os/folder.hpp"

namespace orchestrate {
namespace {

class RealDisk final : public Disk {
public:
  os::FileStatus status(const std::string& path) override { return os::status(path); }
  os::FileStatus link_status(const std::string& path) override { return os::link_status(path); }
  std::optional<std::string> read(const std::string& path) override { return os::read_file(path); }
  Digest digest(const std::string& path) override { return digest_of_file(path); }
  Strings files_and_folders(const std::string& folder) override { return os::files_and_folders(folder); }
  int64_t now_ns() override { return os::file_clock_ns(); }

  Strings list(const std::string& folder) override {
    Strings names;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
      names.push_back(entry.path().filename());
    }
    return names;
  }

  std::string link_target(const std::string& path) override {
    std::error_code ignored;
    return fs::read_symlink(path, ignored);
  }

  std::string real_path(const std::string& path) override { return os::real_path(path); }
};

} // namespace

Disk& real_disk() {
  static RealDisk disk;
  return disk;
}

} // namespace orchestrate
