#pragma once

#include "engine/action.hpp"

#include <condition_variable>
#include <mutex>

namespace orchestrate {

/// Keeps the threads of all running actions within the jobs, and their stated memory within the
/// machine's. An action that is too large for either still runs, alone.
class Budget {
public:
  struct Limits {
    unsigned jobs = 1;
    unsigned memory_mib = 0;
    /// Whether one action may take several of the jobs.
    bool allows_threads = true;
  };
  explicit Budget(const Limits& limits) : limits_(limits) {}

  /// Waits until the demand fits, and holds its part of the budget while it lives.
  class Share {
  public:
    Share(Budget& budget, const Demand& demand);
    /// Waits until nothing else runs, and lets nothing else start while it lives. It has one thread.
    struct Alone {};
    Share(Budget& budget, Alone /*tag*/);
    Share(const Share&) = delete;
    ~Share();
    unsigned threads() const { return threads_; }

  private:
    Budget& budget_;
    unsigned threads_ = 1;
    unsigned memory_mib_ = 0;
    bool is_alone_ = false;
  };

private:
  const Limits limits_;
  std::mutex mutex_;
  std::condition_variable released_;
  unsigned threads_used_ = 0;
  unsigned memory_used_mib_ = 0;
  /// The shares that run alone or wait to.
  unsigned lone_shares_ = 0;
};

} // namespace orchestrate
