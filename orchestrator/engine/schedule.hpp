#pragma once

#include "engine/graph.hpp"

namespace orchestrate {

/// The edges of a finished graph. Actions are named by their index in it.
class Schedule {
public:
  /// Throws GraphError for an input that the graph does not provide, and for a circle.
  explicit Schedule(const Graph& graph);
  /// Sets the priorities from each action's running time.
  void prioritise(const std::function<int(size_t action)>& time_of);

  struct Node {
    /// The actions that read an output of this one, each named once.
    std::vector<size_t> dependents;
    /// How many actions this one waits for.
    size_t producer_count = 0;
    /// The running time of the longest chain that starts here.
    int priority = 0;
  };

  const Node& node(size_t action) const { return nodes_[action]; }
  /// Every action after those that it waits for, and otherwise as they were added.
  const std::vector<size_t>& order() const { return order_; }

private:
  void connect(const Graph& graph);
  void sort(const Graph& graph);

  std::vector<Node> nodes_;
  std::vector<size_t> order_;
};

} // namespace orchestrate
