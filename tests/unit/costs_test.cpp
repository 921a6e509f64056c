// What actions are expected to take, and what the status line makes of that.

#include "engine/progress.hpp"

#include <gtest/gtest.h>

#include <random>

namespace orchestrate {
namespace {

using std::chrono::seconds;

/// Three kernels of one module, and one of another, which their rule guesses at a second and 500 MiB each.
class Measuring : public testing::Test {
protected:
  Measuring() {
    for (const std::string name : {"a", "b", "c", "other"}) {
      graph.add({.label = "compile " + name,
                 .product = name == "other" ? name : "module",
                 .outputs = {{name}},
                 .work = Command{.argv = {"nvcc"}},
                 .demand = {.time = 10, .memory_per_thread_mib = 500}});
    }
  }
  ~Measuring() override { fs::remove_all(folder); }

  const Action& action(size_t index) const { return graph.actions()[index]; }

  const fs::path folder = fs::temp_directory_path() / fmt::format("orchestrate-costs-{}", std::random_device()());
  Store store{folder, UINT64_MAX};
  Graph graph;
};

TEST_F(Measuring, TheNextBuildExpectsWhatWasMeasured) {
  Costs(graph, store).record(action(0), seconds(60), 8000);
  const Demand demand = Costs(graph, store).expected(action(0));
  EXPECT_EQ(demand.time, 600);
  EXPECT_EQ(demand.memory_per_thread_mib, 9000);
}

TEST_F(Measuring, ANewFileIsLikeTheRestOfItsTarget) {
  Costs costs(graph, store);
  costs.record(action(0), seconds(60), 8000);
  costs.record(action(1), seconds(20), 80);
  EXPECT_EQ(costs.expected(action(2)).time, 400);
  EXPECT_EQ(costs.expected(action(2)).memory_per_thread_mib, 9000);
  EXPECT_EQ(costs.expected(action(3)).time, 10);
  EXPECT_EQ(costs.expected(action(3)).memory_per_thread_mib, 500);
}

TEST_F(Measuring, ANoteWithAHugeNumberIsPassedOver) {
  const Demand stated = Costs(graph, store).expected(action(0));
  Costs(graph, store).record(action(0), seconds(60), UINT32_MAX);
  EXPECT_EQ(Costs(graph, store).expected(action(0)).time, stated.time);
}

TEST_F(Measuring, TheStatusLineHasTheSlowestFileAndTheTimeLeft) {
  Costs costs(graph, store);
  costs.record(action(0), seconds(600), 0);
  Progress progress(graph, costs, "cu13");
  const Progress::Clock::time_point start;
  EXPECT_EQ(progress.line(start), "");
  progress.start(1, start);
  progress.start(0, start + seconds(60));
  // Of 1801 seconds of work, 185 + 125 are done, and two run at once.
  EXPECT_EQ(progress.line(start + seconds(185)), "cu13 [0/4] about 12 min left, 3:05 in compile b");
  progress.finish(1);
  EXPECT_EQ(progress.line(start + seconds(185)), "cu13 [1/4] about 18 min left, 2:05 in compile a");
}

} // namespace
} // namespace orchestrate
