#pragma once

#include "engine/reads.hpp"
#include "engine/runner.hpp"

namespace orchestrate {

/// One run of an action's command, in a scratch folder of its own.
class CommandRun {
public:
  /// `folder` is empty, and the caller's to remove.
  CommandRun(const Surroundings& surroundings, const Action& action, fs::path folder)
      : surroundings_(surroundings), graph_(surroundings.graph), action_(action), command_(*action.command()),
        folder_(std::move(folder)) {}

  struct Result {
    Reads reads;
    /// What `observe_reads` says of them.
    Ingredients state_of_reads;
    /// What it printed though it succeeded, such as warnings.
    std::string messages;
  };

  /// Afterwards each output lies in the folder. A failure is an Error with the command and what it printed.
  /// Throws InputChanged if a file that the command read may have changed meanwhile.
  Result run(Runner& runner, unsigned threads);

private:
  void prepare_folder();
  os::Outcome start(Runner& runner, unsigned threads);
  [[noreturn]] void report_failure(const os::Outcome& outcome, const std::string& messages);
  Reads collect_reads(const os::Outcome& outcome);
  /// Where a file that the command names really is, unless the build made it.
  std::optional<std::string> source_behind(const std::string& path) const;
  void confirm_sources(const Reads& reads, int64_t start_ns);
  void confirm_rivals_and_programs(const Ingredients& state_of_reads, int64_t start_ns);

  const Surroundings& surroundings_;
  const Graph& graph_;
  const Action& action_;
  const Command& command_;
  const fs::path folder_;
};

} // namespace orchestrate
