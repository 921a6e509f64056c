#pragma once

#include "engine/observer.hpp"
#include "engine/paths.hpp"

namespace orchestrate {

/// The content behind a path.
struct Artifact {
  /// Empty for a source that cannot be read, and for an output that has not been made.
  Digest digest;
  /// A source's real place. Other files lie in the store's scratch folder, and last as long as the Store object.
  fs::path file;
};

/// Finds the content of any input. It grows as actions finish, and any thread may use it.
class Artifacts {
public:
  explicit Artifacts(Observer& observer) : observer_(observer) {}

  /// Sets the content of a literal or an output.
  void add(const std::string& path, Artifact artifact);
  Artifact find(const Input& input) const;
  /// The same, but it is an Error if there is no content.
  Artifact require(const Input& input) const;
  std::string read(const Input& input) const;

private:
  Observer& observer_;
  mutable std::mutex mutex_;
  std::map<std::string, Artifact> made_;
};

} // namespace orchestrate
