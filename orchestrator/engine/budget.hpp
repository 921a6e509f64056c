#pragma once

#include "engine/graph.hpp"

#include <condition_variable>

namespace orchestrate {

/// Keeps the threads of all running commands within the jobs, and their stated memory within the
/// machine's. A command that is too large for either still runs, alone.
class Budget {
public:
  Budget(unsigned jobs, unsigned memory_mib, bool allows_threads)
      : jobs_(jobs), memory_mib_(memory_mib), allows_threads_(allows_threads) {}

  /// Waits until the action fits.
  class Share {
  public:
    Share(Budget& budget, const Action& action);
    Share(const Share&) = delete;
    ~Share();

    unsigned threads() const { return threads_; }

  private:
    Budget& budget_;
    unsigned threads_ = 1;
    unsigned memory_mib_ = 0;
  };

private:
  const unsigned jobs_;
  const unsigned memory_mib_;
  const bool allows_threads_;

  std::mutex mutex_;
  std::condition_variable released_;
  unsigned threads_used_ = 0;
  unsigned memory_used_mib_ = 0;
};

} // namespace orchestrate
