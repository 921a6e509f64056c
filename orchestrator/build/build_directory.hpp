#pragma once

#include "engine/executor.hpp"

namespace orchestrate {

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

  /// Puts the graph's published files in place, whole or not at all, and returns the key. A folder
  /// that exists already is checked, and replaced if it has been tampered with.
  std::string publish(const Graph& graph, const Execution& execution, int major, const Strings& identity,
                      Observer& observer);

  /// Makes a build the one that the stamp and the compilation database describe.
  void mark_current(int major, const std::string& key);
  /// The major that the stamp names.
  std::string stamp() const;
  void save_compile_commands(const std::string& key, const std::string& json, Observer& observer);

  /// Empty when it is absent or damaged.
  Strings load_state(const std::string& name) const;
  void save_state(const std::string& name, const Strings& record);
  /// The most recently saved state whose name starts so.
  Strings load_newest_state(const std::string& prefix) const;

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
