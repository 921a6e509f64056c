#pragma once

#include "support/text.hpp"

/// Says why actions must run, by comparing their keys' ingredients with those of the last build.
namespace orchestrate {

class Graph;
class Observer;
struct Execution;

/// What a later `explain` needs to know of a finished build.
Strings save_reports(const Execution& execution);

struct Explanation {
  std::string action;
  /// False when it only might run: an earlier action may yet produce the same output as before.
  bool will_run = true;
  Strings reasons;
};

/// One entry for each action of a dry run that is not cached. `saved` is from `save_reports`, or empty.
std::vector<Explanation> explain(const Graph& graph, Observer& observer, const Execution& dry_run,
                                 const Strings& saved);

} // namespace orchestrate
