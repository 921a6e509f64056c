// Shares the processors and the memory among running actions.

#include "engine/budget.hpp"

namespace orchestrate {

Budget::Share::Share(Budget& budget, const Demand& demand) : budget_(budget) {
  const auto fits = [&](unsigned threads) {
    return budget.threads_used_ + threads <= budget.limits_.jobs &&
           budget.memory_used_mib_ + threads * demand.memory_per_thread_mib <= budget.limits_.memory_mib;
  };
  std::unique_lock lock(budget.mutex_);
  budget.released_.wait(lock, [&] { return budget.lone_shares_ == 0 && (budget.threads_used_ == 0 || fits(1)); });
  while (budget.limits_.allows_threads && threads_ < demand.most_threads && fits(threads_ + 1)) {
    ++threads_;
  }
  memory_mib_ = threads_ * demand.memory_per_thread_mib;
  budget.threads_used_ += threads_;
  budget.memory_used_mib_ += memory_mib_;
}

Budget::Share::Share(Budget& budget, Alone /*tag*/) : budget_(budget), is_alone_(true) {
  std::unique_lock lock(budget.mutex_);
  ++budget.lone_shares_;
  budget.released_.wait(lock, [&] { return budget.threads_used_ == 0; });
  budget.threads_used_ = threads_;
}

Budget::Share::~Share() {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.lone_shares_ -= is_alone_ ? 1 : 0;
  budget_.threads_used_ -= threads_;
  budget_.memory_used_mib_ -= memory_mib_;
  budget_.released_.notify_all();
}

} // namespace orchestrate
