#pragma once

#include "engine/reads.hpp"

namespace orchestrate {

/// Runs the commands of one graph, each in a prepared scratch folder.
class CommandRunner {
public:
  CommandRunner(Observer& observer, const Graph& graph, const ArtifactFinder& find)
      : observer_(observer), graph_(graph), find_(find) {}

  struct Result {
    Reads reads;
    /// Warnings.
    std::string messages;
  };

  /// A failure is an Error with the command and its output. Throws InputChanged if a file that the
  /// command read may have changed meanwhile.
  Result run(const Action& action, const fs::path& folder, unsigned threads);

private:
  os::Outcome start(const Action& action, const fs::path& folder, unsigned threads);
  Reads collect_reads(const Action& action, const fs::path& folder, const os::Outcome& outcome);

  Observer& observer_;
  const Graph& graph_;
  const ArtifactFinder& find_;
};

} // namespace orchestrate
