#pragma once

#include "engine/reads.hpp"
#include "support/os/watch.hpp"

/// Turns what the watcher saw of one run into the lookups that its key still lacks.
namespace orchestrate {

/// An access to something outside the scratch folder, by its real place. It must still hold after the run.
struct Sighting {
  Lookup::Kind kind = Lookup::Kind::content;
  os::Found found = os::Found::unknown;
  std::string real;

  auto operator<=>(const Sighting&) const = default;
};

struct SortedAccesses {
  std::set<Lookup> lookups;
  std::set<Sighting> sightings;
  /// Those that ran without the watcher in them.
  Strings unwatched_programs;
};

/// `reported` is what the command itself told of, in its scratch `folder`. Whatever that covers is left out, which
/// keeps records small: a large source makes tens of thousands of failed lookups along its include path.
SortedAccesses sort_accesses(const Surroundings& surroundings, const Action& action, const fs::path& folder,
                             const Reads& reported, const std::vector<os::Access>& accesses);

} // namespace orchestrate
