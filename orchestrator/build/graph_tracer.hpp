#pragma once

#include "build/footprint.hpp"
#include "engine/graph.hpp"
#include "rules/mentions.hpp"

#include <memory>

namespace orchestrate {

/// Follows the actions of an outlined graph to the files of the repository that they may read. With no compiler to
/// ask, it goes by what sources mention, and errs towards too many.
class GraphTracer {
public:
  /// Traces every action. `top` is the top of the repository.
  GraphTracer(const Graph& graph, fs::path top);

  /// Adds all that a file of the graph depends on.
  void add_to(Footprint& footprint, const Input& file) const;
  /// Adds a real path both as it is spelled and as links resolve it, where that is in the repository.
  /// Returns whether either is.
  bool note(const fs::path& real, std::set<std::string>& into) const;

private:
  class ActionTracer;

  /// What an action depends on, and the names by which its outputs may include more.
  struct Reach {
    Footprint footprint;
    std::set<std::string> names;
  };

  bool note_as_spelled(const fs::path& real, std::set<std::string>& into) const;

  const Graph& graph_;
  const fs::path top_;
  Observer observer_;
  /// By output. An action's outputs share one.
  std::map<std::string, std::shared_ptr<const Reach>> reaches_;
  /// By a source's real path, or a literal's own.
  std::map<std::string, Mentions> mentions_;
};

} // namespace orchestrate
