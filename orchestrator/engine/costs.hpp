#pragma once

#include "engine/graph.hpp"
#include "engine/store.hpp"

#include <chrono>
#include <mutex>

namespace orchestrate {

/// What the actions of one graph take to run, as far as that is known. The store remembers an action's cost under its
/// label, so it still applies after an edit and in another checkout. Any thread may use this.
class Costs {
public:
  Costs(const Graph& graph, Store& store);

  /// From the action's own last run. Failing that, from the other actions that have the same product and the same
  /// stated demand, such as a module's other kernels. Failing that too, as the rule stated it.
  Demand expected(const Action& action) const;

  /// `peak_memory_mib` is that of the action's largest process, or 0 if it is not known.
  void record(const Action& action, std::chrono::steady_clock::duration time, unsigned peak_memory_mib);

private:
  struct Cost {
    /// As Demand::time.
    int time = 0;
    unsigned memory_mib = 0;
  };
  /// The measured actions of one product and stated time.
  struct Peers {
    int count = 0;
    int total_time = 0;
    unsigned most_memory_mib = 0;
  };

  Digest key_of(const Action& action) const;
  void learn(const Action& action, const Cost& cost);

  const Graph& graph_;
  Store& store_;
  mutable std::mutex mutex_;
  /// By label.
  std::map<std::string, Cost> measured_;
  std::map<std::pair<std::string, int>, Peers> peers_;
};

} // namespace orchestrate
