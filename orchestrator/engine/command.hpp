#pragma once

#include "engine/accesses.hpp"
#include "engine/runner.hpp"

namespace orchestrate {

/// A command failed in a way that a lack of memory explains.
class OutOfMemory : public Error {
public:
  using Error::Error;
};

/// One run of an action's command, in a scratch folder of its own.
class CommandRun {
public:
  /// `folder` is empty, and the caller's to remove.
  CommandRun(const Surroundings& surroundings, const Action& action, Runner& runner, fs::path folder)
      : surroundings_(surroundings), graph_(surroundings.graph), action_(action), command_(*action.command()),
        runner_(runner), folder_(std::move(folder)) {}

  struct Result {
    Reads reads;
    /// What `observe_reads` says of them.
    Ingredients state_of_reads;
    /// What it printed though it succeeded, such as warnings.
    std::string messages;
    /// The outputs may be used, but not kept.
    bool is_stopgap = false;
    /// 0 where a launcher did the work out of sight.
    unsigned peak_memory_mib = 0;
  };

  /// Afterwards each output lies in the folder. A failure is an Error with the command and what it printed.
  /// Throws InputChanged if a file that the command read may have changed meanwhile.
  Result run(const Digest& key, unsigned threads);

private:
  void prepare_folder();
  os::Command process_for(Strings argv) const;
  /// With the launcher if the command can have it, and else watched.
  os::Watched start(const Digest& key, unsigned threads);
  /// Nothing if the command must run by itself, since the survey may not have seen all that it reads.
  std::optional<Digest> key_for_launcher(const Digest& key, const os::Watched& survey);
  /// Whether a source of a compile may have the assembler read a file, which no depfile names.
  bool embeds_files(const Reads& reads) const;
  [[noreturn]] void report_failure(const os::Outcome& outcome, const std::string& messages);
  /// What the program itself tells of.
  Reads reported_reads(const os::Outcome& outcome);
  /// Where a file that the command names really is, unless the build made it.
  std::optional<std::string> source_behind(const std::string& path) const;
  std::string text_of(const std::string& path) const;
  void confirm(Result& result, const std::set<Sighting>& sightings, int64_t start_ns);

  const Surroundings& surroundings_;
  const Graph& graph_;
  const Action& action_;
  const Command& command_;
  Runner& runner_;
  const fs::path folder_;
};

} // namespace orchestrate
