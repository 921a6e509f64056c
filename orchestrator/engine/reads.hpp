#pragma once

#include "engine/artifacts.hpp"
#include "engine/graph.hpp"

/// The second half of a key. What a command reads is known only after it has run, so a result is filed under its
/// declared inputs, together with the list of what else it read and the state of those files. It serves again only
/// while that state holds.
namespace orchestrate {

/// What a command turned out to depend on, beyond its declared inputs. Both lists are sorted.
struct Reads {
  /// As the command spells them. Each is offered, absolute or under a mount.
  Strings files;
  /// Names that it asked about, whether or not such a file existed.
  Strings tested_names;
};

/// What it takes to look at the files of one graph.
struct Surroundings {
  const Graph& graph;
  Observer& observer;
  const Artifacts& artifacts;
};

/// The present state of those dependencies: each file's content, and which other files of the same names exist
/// where the command searches. A new one among those may shadow a file that was read.
Ingredients observe_reads(const Surroundings& surroundings, const Action& action, const Reads& reads);

} // namespace orchestrate
