#pragma once

#include "engine/reads.hpp"

#include <chrono>
#include <memory>

/// What came of running a graph.
namespace orchestrate {

struct ActionReport {
  enum class State {
    waiting,  ///< in a dry run: it needs the output of an action that did not run
    stale,    ///< in a dry run: the store has no result for it
    cached,   ///< its result came from the store
    executed, ///< it ran
    stopgap,  ///< it ran, and its outputs serve for this build alone
  };

  std::string label;
  std::string product;
  State state = State::waiting;
  /// What the key was made of.
  Ingredients ingredients;
  /// What the run that made the outputs read, and the state of those files.
  Reads reads;
  Ingredients state_of_reads;
  /// For a timeline.
  std::chrono::steady_clock::time_point start;
  std::chrono::steady_clock::time_point end;
  unsigned worker = 0;
  /// Of a command that ran, where it is known.
  unsigned peak_memory_mib = 0;

  bool has_outputs() const { return state != State::waiting && state != State::stale; }
};

struct Execution {
  /// In the order of the graph's actions.
  std::vector<ActionReport> reports;
  std::unique_ptr<Artifacts> artifacts;
};

} // namespace orchestrate
