#pragma once

#include "engine/executor.hpp"

namespace orchestrate {

/// What a later `explain` needs to know of a finished build.
Strings save_reports(const Execution& execution);

struct Explanation {
  std::string action;
  /// False when it only might run: an earlier action may yet produce the same output as before.
  bool will_run = true;
  Strings reasons;
};

/// Compares a dry run with the saved reports of the last build.
std::vector<Explanation> explain(const Graph& graph, Observer& observer, const Execution& dry_run,
                                 const Strings& saved);

} // namespace orchestrate
