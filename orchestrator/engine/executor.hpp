#pragma once

#include "engine/reads.hpp"
#include "engine/store.hpp"
#include "support/os/jobserver.hpp"

#include <chrono>

namespace orchestrate {

struct ActionReport {
  enum class State { waiting, stale, cached, executed };

  std::string label;
  State state = State::waiting;
  /// What the key was made of.
  Ingredients ingredients = {};
  /// What the run that produced the outputs read, and the state of those files.
  Reads reads = {};
  Ingredients observed = {};

  std::chrono::steady_clock::time_point start = {};
  std::chrono::steady_clock::time_point end = {};
  unsigned worker = 0;
};

struct Execution {
  /// In the order of the graph's actions.
  std::vector<ActionReport> reports;
  /// Every output and literal.
  std::map<std::string, Artifact> artifacts;

  Strings labels(ActionReport::State state) const;
  /// See ArtifactFinder.
  Artifact find(const std::string& path, const Graph& graph, Observer& observer) const;
};

struct ExecuteOptions {
  unsigned jobs = 1;
  unsigned memory_mib = 0;
  os::Jobserver* jobserver = nullptr;
  /// Runs nothing: an action that is not cached stays stale, and those after it stay waiting.
  bool dry_run = false;
  /// Starts the progress line.
  std::string title;
};

/// Brings every action's outputs into the store. After a failure the running actions finish, so
/// their work is kept, and then the first error is thrown.
Execution execute(const Graph& graph, Store& store, Observer& observer, const ExecuteOptions& options);

} // namespace orchestrate
