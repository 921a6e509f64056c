#pragma once

#include "build/staging.hpp"
#include "manifest/platform.hpp"

#include <map>
#include <memory>

namespace orchestrate {

class Observer;

/// Keeps `clean`, `gc` and later builds from removing one build, until its last copy is gone.
using BuildLease = std::shared_ptr<const os::Descriptor>;

/// A project's `build/` folder:
///
///     cu<major>/<hash>/        one build, named after its content and never changed
///     <platform>/cu<major>/    the same for another platform than this machine's
///     .build-cuda-major        the major built last for this machine
///     compile_commands.json    a link to the last build's
///     .orchestrate/            disposable state, and folders on their way in or out
///
/// Only folders that hold the marker file count as builds, and nothing else is ever removed.
/// Processes that use a build hold a lease on its marker.
class BuildDirectory {
public:
  static constexpr const char* marker = ".orchestrate-build";
  /// For each major.
  static constexpr size_t builds_kept = 8;

  /// The platform decides where builds go. What is removed is any platform's.
  explicit BuildDirectory(const fs::path& project, Platform platform = Platform::native())
      : root_(project / "build"), state_(root_ / ".orchestrate"), platform_(platform) {}

  Platform platform() const { return platform_; }
  fs::path folder(int major, const std::string& key) const;

  /// The lease on a build's folder, or null if that has been removed.
  static BuildLease lease(const fs::path& folder);

  struct Published {
    /// Made from the files and from the identity.
    std::string key;
    /// Taken before any other process could remove the build.
    BuildLease lease;
  };
  /// Puts the files in place, whole or not at all. A folder that exists already is checked, and replaced if it has
  /// been tampered with.
  Published publish(const BuildFiles& files, int major, const Strings& identity, Observer& observer);

  /// Makes a build the one that the stamp and the compilation database describe, if it is for this machine.
  void mark_current(int major, const std::string& key);
  /// The major that the stamp names.
  std::string stamp() const;
  void save_compile_commands(const std::string& key, const std::string& json, Observer& observer);

  /// A folder among the state that holds these files, each given by its path and content. It stays while a build does.
  fs::path provide_folder(const std::map<std::string, std::string_view>& files);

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
  /// Removes what is left of ours, unless a build is left too.
  void remove_state();

private:
  bool holds_anything_of_ours() const;
  std::vector<fs::path> lines_with_builds() const;
  fs::path contents_file(const fs::path& build) const;
  os::Descriptor lock();
  // These four need the lock.
  void publish_copies(const BuildFiles& files, const fs::path& target, Observer& observer);
  void publish_shared(const BuildFiles& files, const fs::path& target, Observer& observer);
  void put_staging_at(const fs::path& target);
  /// Takes a build out of its place to `staging`, unless it is in use.
  bool retire(const fs::path& build);
  void replace(const fs::path& target, std::string_view bytes);

  fs::path root_;
  fs::path state_;
  Platform platform_;
};

} // namespace orchestrate
