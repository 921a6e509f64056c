#pragma once

#include "build/build_directory.hpp"
#include "build/built.hpp"
#include "build/options.hpp"

namespace orchestrate {

/// The facts that one request's builds rested on, and those builds. While the facts hold, the same request needs
/// no manifest, tool or graph. Anything that decides a build must be such a fact, or part of the snapshot's name.
class Snapshot {
public:
  /// Loads the last one for these options. If there is none, or it is damaged, it has no builds.
  Snapshot(BuildDirectory& directory, const BuildOptions& options);

  /// As the observer saved them. Call `builds` first.
  Strings take_facts() { return std::exchange(fields_, {}); }
  /// With nothing executed.
  std::vector<Built> builds() const;

  void replace(Observer& observer, const std::vector<Built>& builds);

private:
  BuildDirectory& directory_;
  const std::string name_;
  /// The facts, and then one field for the builds, which the observer passes over.
  Strings fields_;
};

} // namespace orchestrate
