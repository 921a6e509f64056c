#pragma once

#include "engine/budget.hpp"
#include "engine/costs.hpp"
#include "engine/executor.hpp"

namespace orchestrate {

/// Brings the outputs of single actions into the store: from an earlier run if one still holds, or else by running
/// the action. Several threads use one Performer.
class Performer {
public:
  Performer(const Graph& graph, Store& store, Observer& observer, Artifacts& artifacts, Costs& costs,
            const ExecuteOptions& options);

  /// The action's inputs must have been made. `announce` is called if it is about to run.
  void perform(const Action& action, ActionReport& report, const std::function<void()>& announce);

private:
  struct Record;

  void run(const Action& action, const Digest& key, const Budget::Share& share, ActionReport& report,
           const std::function<void()>& announce);
  bool restore(const Action& action, const Digest& key, ActionReport& report);
  Record call_function(const Action& action, unsigned threads);
  Record run_command(const Action& action, const Digest& key, unsigned threads, ActionReport& report);
  void accept(const Action& action, const Digest& key, const Record& record, ActionReport& report);

  const Surroundings surroundings_;
  Store& store_;
  Artifacts& artifacts_;
  Costs& costs_;
  const ExecuteOptions& options_;
  Budget budget_;
};

} // namespace orchestrate
