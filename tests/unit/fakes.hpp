#pragma once

#include "engine/disk.hpp"
#include "engine/runner.hpp"

#include <map>
#include <mutex>

/// What the engine and the rules are tested against, in the place of real files and programs.
namespace orchestrate {

/// Files in memory, with a clock that moves only when it is told to or something is written.
class FakeDisk : public Disk {
public:
  static constexpr int64_t second_ns = 1'000'000'000;

  void write(const std::string& path, const std::string& content);
  void remove(const std::string& path);
  void wait(int64_t nanoseconds);
  /// From here on a write leaves the clock where it is, as on a file system with coarse stamps.
  void stop_clock() { tick_ns_ = 0; }
  /// How often a file's content was hashed.
  int times_hashed(const std::string& path) { return times_hashed_[path]; }

  os::FileStatus status(const std::string& path) override;
  os::FileStatus link_status(const std::string& path) override { return status(path); }
  std::string link_target(const std::string& /*path*/) override { return ""; }
  std::optional<std::string> read(const std::string& path) override;
  Digest digest(const std::string& path) override;
  Strings list(const std::string& folder) override;
  Strings files_and_folders(const std::string& folder) override;
  std::string real_path(const std::string& path) override;
  int64_t now_ns() override;

private:
  struct Entry {
    /// Nothing for a folder.
    std::optional<std::string> content;
    int64_t changed_ns = 0;
  };

  void stamp_folders_above(const std::string& path);

  std::recursive_mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, int> times_hashed_;
  /// Never a whole second, which the observer would take for a coarse stamp.
  int64_t now_ns_ = 100 * second_ns + 1;
  int64_t tick_ns_ = 2;
};

/// Knows one program, `join OUTPUT FILE...`, which writes its files' lines to the output and a depfile beside it.
/// A line `include NAME` is replaced by that file, which is looked for in each folder of $SEARCH. A line `fail`
/// makes it fail. Sources come from the fake disk; the rest lies in the real scratch folder.
class FakeRunner : public Runner {
public:
  explicit FakeRunner(FakeDisk& disk) : disk_(disk) {}

  os::Outcome run(const os::Command& command) override;
  os::Watched run_watched(const os::Command& command) override;

  std::vector<os::Command> commands;
  /// What each watched run is seen to do, besides starting. A relative path is in its scratch folder.
  std::vector<os::Access> accesses;
  /// Called after the program has read its files, and before it ends.
  std::function<void()> meanwhile;

private:
  std::optional<std::string> read(const os::Command& command, const fs::path& path);
  /// Nothing if the program fails.
  std::optional<std::string> expand(const os::Command& command, const std::string& text, Strings& files_read);

  FakeDisk& disk_;
  std::mutex mutex_;
};

} // namespace orchestrate
