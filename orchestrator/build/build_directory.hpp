#pragma once

#include "support/digest.hpp"
#include "support/os/files.hpp"

#include <map>

namespace orchestrate {

class Observer;

/// One file of a build.
struct BuildFile {
  Digest digest;
  /// Where to copy it from.
  fs::path source;
  bool is_executable = false;
};
/// By the path within the build's folder.
using BuildFiles = std::map<std::string, BuildFile>;

/// A project's `build/` folder:
///
///     cu<major>/<hash>/        one build, named after its content and never changed
///     .build-cuda-major        the major built last
///     compile_commands.json    a link to the last build's
///     .orchestrate/            disposable state, and folders on their way in or out
///
/// Only folders that hold the marker file count as builds, and nothing else is ever removed.
/// Processes that use a build hold a lease on its marker.
class BuildDirectory {
public:
  static constexpr const char* marker = ".orchestrate-build";

  explicit BuildDirectory(const fs::path& project) : root_(project / "build"), state_(root_ / ".orchestrate") {}

  fs::path folder(int major, const std::string& key) const;

  /// Puts the files in place, whole or not at all, and returns the key, which is made from them and from
  /// `identity`. A folder that exists already is checked, and replaced if it has been tampered with.
  std::string publish(const BuildFiles& files, int major, const Strings& identity, Observer& observer);

  /// Makes a build the one that the stamp and the compilation database describe.
  void mark_current(int major, const std::string& key);
  /// The major that the stamp names.
  std::string stamp() const;
  void save_compile_commands(const std::string& key, const std::string& json, Observer& observer);

  /// The states whose names start so are snapshots, of which `prune` keeps the newest.
  static constexpr const char* snapshot_prefix = "snapshot-";
  /// Empty when it is absent or damaged.
  Strings load_state(const std::string& name) const;
  void save_state(const std::string& name, const Strings& record);
  Strings load_newest_snapshot() const;

  struct Removal {
    Strings removed;
    Strings in_use;
  };
  /// Keeps the `keep` most recently used builds of each major, or of those in `majors`.
  Removal prune(size_t keep, const std::vector<int>& majors = {});
  /// Removes what is left of ours once no build is.
  void remove_state();

private:
  os::Descriptor lock();
  void replace(const fs::path& target, std::string_view bytes);

  fs::path root_;
  fs::path state_;
};

} // namespace orchestrate
