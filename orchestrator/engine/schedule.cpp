// Finds and checks the edges of a graph, and orders its actions.

#include "engine/schedule.hpp"

namespace orchestrate {
namespace {

/// Whether the graph has what the path's kind promises.
bool is_provided(const Graph& graph, const Input& input) {
  switch (input.kind()) {
  case Input::Kind::output: return graph.producer_of(input.text()).has_value();
  case Input::Kind::literal: return graph.literals().contains(input.text());
  case Input::Kind::source: return graph.locate(input.text()) == input.real();
  }
  return false;
}

} // namespace

Schedule::Schedule(const Graph& graph) : nodes_(graph.actions().size()) {
  connect(graph);
  sort(graph);
}

void Schedule::prioritise(const std::function<int(size_t action)>& time_of) {
  for (auto action = order_.rbegin(); action != order_.rend(); ++action) {
    Node& node = nodes_[*action];
    for (const size_t dependent : node.dependents) {
      node.priority = std::max(node.priority, nodes_[dependent].priority);
    }
    node.priority += time_of(*action);
  }
}

void Schedule::connect(const Graph& graph) {
  for (size_t index = 0; index < nodes_.size(); ++index) {
    const Action& action = graph.actions()[index];
    std::set<size_t> producers;
    for (const Input* input : action.prerequisites()) {
      if (!is_provided(graph, *input)) {
        throw GraphError(fmt::format("'{}' reads {}, which nothing provides", action.label, input->text()));
      }
      if (input->kind() == Input::Kind::output) {
        producers.insert(*graph.producer_of(input->text()));
      }
    }
    nodes_[index].producer_count = producers.size();
    for (const size_t producer : producers) {
      nodes_[producer].dependents.push_back(index);
    }
  }
}

void Schedule::sort(const Graph& graph) {
  std::vector<size_t> awaited;
  std::set<size_t> ready;
  for (size_t index = 0; index < nodes_.size(); ++index) {
    if (awaited.emplace_back(nodes_[index].producer_count) == 0) {
      ready.insert(index);
    }
  }
  while (!ready.empty()) {
    order_.push_back(ready.extract(ready.begin()).value());
    for (const size_t dependent : nodes_[order_.back()].dependents) {
      if (--awaited[dependent] == 0) {
        ready.insert(dependent);
      }
    }
  }
  Strings stuck;
  for (size_t index = 0; index < nodes_.size(); ++index) {
    if (awaited[index] > 0) {
      stuck.push_back("'" + graph.actions()[index].label + "'");
    }
  }
  if (!stuck.empty()) {
    throw GraphError("a circle of actions keeps these from ever starting: " + join(stuck, ", "));
  }
}

} // namespace orchestrate
