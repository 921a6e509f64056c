// How threads and memory are shared among actions.

#include "engine/budget.hpp"

#include <gtest/gtest.h>

namespace orchestrate {
namespace {

Demand threaded(unsigned most_threads) { return {.most_threads = most_threads, .memory_per_thread_mib = 2000}; }

TEST(Budget, ThreadsStayWithinTheJobs) {
  Budget budget({.jobs = 6, .memory_mib = 100'000});
  const Budget::Share first(budget, threaded(4));
  EXPECT_EQ(first.threads(), 4);
  EXPECT_EQ(Budget::Share(budget, threaded(4)).threads(), 2);
}

TEST(Budget, ThreadsStayWithinTheMemory) {
  Budget budget({.jobs = 16, .memory_mib = 9000});
  {
    const Budget::Share first(budget, threaded(3));
    EXPECT_EQ(Budget::Share(budget, threaded(8)).threads(), 1);
  }
  EXPECT_EQ(Budget::Share(budget, threaded(8)).threads(), 4);
}

TEST(Budget, ACommandTooLargeForTheMachineStillRuns) {
  Budget budget({.jobs = 16, .memory_mib = 1000});
  EXPECT_EQ(Budget::Share(budget, threaded(8)).threads(), 1);
}

} // namespace
} // namespace orchestrate
