#pragma once

#include "engine/costs.hpp"

namespace orchestrate {

/// Keeps track of a running graph, for the status line. Actions are named by their index. The caller does the locking.
class Progress {
public:
  using Clock = std::chrono::steady_clock;

  Progress(const Graph& graph, const Costs& costs, std::string title);

  void start(size_t action, Clock::time_point now) { running_[action] = now; }
  /// Also for an action that never started, since the store had its result.
  void finish(size_t action);

  /// As in "cu13 [12/340] about 14 min left, 3:05 in compile acme._C a.cu", for the action that has run longest.
  /// Empty while nothing runs.
  std::string line(Clock::time_point now) const;

private:
  double seconds_left(Clock::time_point now) const;

  const Graph& graph_;
  const Costs& costs_;
  const std::string title_;
  std::map<size_t, Clock::time_point> running_;
  std::vector<bool> is_finished_;
  size_t finished_count_ = 0;
  /// The expected times of the finished actions: of all, and of those that had to run.
  double finished_time_ = 0;
  double executed_time_ = 0;
};

} // namespace orchestrate
