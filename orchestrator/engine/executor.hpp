#pragma once

#include "engine/execution.hpp"
#include "engine/runner.hpp"
#include "engine/store.hpp"
#include "support/os/jobserver.hpp"

/// Runs a whole graph.
namespace orchestrate {

struct ExecuteOptions {
  enum class Mode {
    build,
    dry_run, ///< runs nothing: an action that is not cached stays stale, and those after it stay waiting
  };

  Mode mode = Mode::build;
  unsigned jobs = 1;
  unsigned memory_mib = 0;
  os::Jobserver* jobserver = nullptr;
  Runner* runner = &real_runner();
  /// Starts the progress line.
  std::string title;
};

/// Checks the graph, and brings every action's outputs into the store. After a failure the running actions finish,
/// so their work is kept, and then the first error is thrown.
Execution execute(const Graph& graph, Store& store, Observer& observer, const ExecuteOptions& options);

} // namespace orchestrate
