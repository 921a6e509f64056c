#include "engine/budget.hpp"

#include <gtest/gtest.h>

namespace orchestrate {
namespace {

Action threaded(unsigned most_threads) {
  Action action;
  action.most_threads = most_threads;
  action.memory_per_thread_mib = 2000;
  return action;
}

TEST(Budget, ThreadsStayWithinTheJobs) {
  Budget budget(6, 100'000, true);
  const Budget::Share first(budget, threaded(4));
  EXPECT_EQ(first.threads(), 4);
  EXPECT_EQ(Budget::Share(budget, threaded(4)).threads(), 2);
}

TEST(Budget, ThreadsStayWithinTheMemory) {
  Budget budget(16, 9000, true);
  {
    const Budget::Share first(budget, threaded(3));
    EXPECT_EQ(Budget::Share(budget, threaded(8)).threads(), 1);
  }
  EXPECT_EQ(Budget::Share(budget, threaded(8)).threads(), 4);
}

TEST(Budget, ACommandTooLargeForTheMachineStillRuns) {
  Budget budget(16, 1000, true);
  EXPECT_EQ(Budget::Share(budget, threaded(8)).threads(), 1);
}

} // namespace
} // namespace orchestrate
