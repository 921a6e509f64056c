// What a graph refuses, and how its actions are ordered.

#include "engine/schedule.hpp"

#include "expectations.hpp"

namespace orchestrate {
namespace {

Action step(const std::string& label, const std::vector<Input>& inputs, const std::string& output, int time = 1) {
  return {.label = label,
          .inputs = inputs,
          .outputs = {{output}},
          .work = Command{.argv = {"program"}},
          .demand = {.time = time}};
}

/// The message of the GraphError that `attempt` throws.
std::string refusal(const std::function<void()>& attempt) {
  try {
    attempt();
  } catch (const GraphError& error) {
    return error.what();
  }
  return "nothing was refused";
}

#define EXPECT_REFUSED(statement, words) EXPECT_HAS(refusal([&] { statement; }), words)

TEST(Graph, RefusesASecondActionWithALabel) {
  Graph graph;
  graph.add(step("link", {}, "a"));
  EXPECT_REFUSED(graph.add(step("link", {}, "b")), "two actions have the label 'link'");
}

TEST(Graph, RefusesASecondOwnerOfAPath) {
  Graph graph;
  graph.add(step("first", {}, "a"));
  graph.add_literal("text", "one");
  graph.add_mount("project", "/here");
  EXPECT_REFUSED(graph.add(step("second", {}, "a")), "a is both an output of 'first' and an output of 'second'");
  EXPECT_REFUSED(graph.add(step("third", {}, "text")), "text is both a literal and an output of 'third'");
  EXPECT_REFUSED(graph.add_literal("a", ""), "a is both an output of 'first' and a literal");
  EXPECT_REFUSED(graph.add_literal("text", "two"), "text is both a literal and a literal");
  EXPECT_REFUSED(graph.add_mount("project", "/there"), "both the mount of /here and the mount of /there");
}

TEST(Graph, TakesTheSameLiteralOrMountAgain) {
  Graph graph;
  for (int time = 0; time < 2; ++time) {
    graph.add_literal("text", "one");
    graph.add_mount("project", "/here");
  }
  EXPECT_EQ(graph.literals().size(), 1);
  EXPECT_EQ(graph.mounts().size(), 1);
}

TEST(Graph, RefusesAPathWithinAFileOrAMount) {
  Graph graph;
  graph.add_mount("project", "/here");
  graph.add(step("first", {}, "objects/a"));
  EXPECT_REFUSED(graph.add(step("second", {}, "project/a.o")), "lies within project, the mount of /here");
  EXPECT_REFUSED(graph.add(step("third", {}, "objects/a/b")), "lies within objects/a");
  EXPECT_REFUSED(graph.add_mount("objects", "/there"), "objects/a, an output of 'first', lies within objects");
}

TEST(Graph, RefusesASecondSpellingOfAPath) {
  for (const char* path : {"", "/a", "./a", "a/", "a//b", "a/../b", "../a"}) {
    EXPECT_REFUSED(Graph().add(step("step", {}, path)), "is no plain relative path") << path;
  }
}

TEST(Graph, RefusesAnActionThatDoesNothing) {
  EXPECT_REFUSED(Graph().add({.label = "idle", .work = Command{.argv = {"program"}}}), "has no output");
  EXPECT_REFUSED(Graph().add({.label = "idle", .outputs = {{"a"}}}), "no program to run");
}

TEST(Graph, ReplacesMountsOnlyWhereTheyStartAPath) {
  Graph graph;
  graph.add_mount("project", "/real");
  EXPECT_EQ(graph.with_real_paths("project/a.h:1: the project in my/project/b -Iproject"),
            "/real/a.h:1: the project in my/project/b -I/real");
  EXPECT_EQ(graph.locate("/usr/a.h"), "/usr/a.h");
  EXPECT_EQ(graph.locate("projects/a.h"), std::nullopt);
}

TEST(Mount, KeepsTheSpelledAndTheRealPathTogether) {
  const Mount mount = {.name = "project", .folder = "/real"};
  const auto both = [&](const std::string& path) { return mount.at(path).text + " " + mount.at(path).real; };
  EXPECT_EQ(both("./a//b/"), "project/a/b /real/a/b");
  EXPECT_EQ(both("."), "project /real");
  EXPECT_EQ(both(""), "project /real");
  EXPECT_EQ(both("../other"), "project/../other /real/../other");
  EXPECT_EQ(both("/usr/include"), "/usr/include /usr/include");
}

TEST(Schedule, FindsAProducerThatWasAddedLater) {
  Graph graph;
  graph.add(step("link", {OutputPath{"a.o"}}, "a.so"));
  graph.add(step("compile", {}, "a.o"));
  const Schedule schedule(graph);
  EXPECT_EQ(schedule.order(), (std::vector<size_t>{1, 0}));
  EXPECT_EQ(schedule.node(0).producer_count, 1);
}

TEST(Schedule, WaitsForWhatIsOnlyOffered) {
  Graph graph;
  Action compile = step("compile", {}, "a.o");
  compile.offered.emplace("site/a.h", OutputPath{"a.h"});
  graph.add(compile);
  graph.add(step("generate", {}, "a.h"));
  EXPECT_EQ(Schedule(graph).node(1).dependents, std::vector<size_t>{0});
}

TEST(Schedule, RefusesAnInputThatNothingProvides) {
  const std::vector<Input> inputs = {OutputPath{"text"}, LiteralPath{"made"},
                                     SourcePath{.text = "unmounted/a", .real = "/here/a"},
                                     SourcePath{.text = "project/a", .real = "/elsewhere/a"}};
  for (const Input& input : inputs) {
    Graph graph;
    graph.add_mount("project", "/here");
    graph.add_literal("text", "");
    graph.add(step("make", {}, "made"));
    graph.add(step("use", {input}, "out"));
    EXPECT_REFUSED(Schedule{graph}, "'use' reads " + input.text() + ", which nothing provides");
  }
}

TEST(Schedule, RefusesACircle) {
  Graph graph;
  graph.add(step("free", {}, "c"));
  graph.add(step("hen", {OutputPath{"b"}}, "a"));
  graph.add(step("egg", {OutputPath{"a"}}, "b"));
  EXPECT_REFUSED(Schedule{graph}, "from ever starting: 'hen', 'egg'.");
}

TEST(Schedule, RanksByTheLongestChain) {
  Graph graph;
  graph.add(step("slow", {OutputPath{"a"}}, "b", 10));
  graph.add(step("quick", {OutputPath{"a"}}, "c", 2));
  graph.add(step("first", {}, "a", 1));
  Schedule schedule(graph);
  schedule.prioritise([&](size_t action) { return graph.actions()[action].demand.time; });
  EXPECT_EQ(schedule.node(2).priority, 11);
}

} // namespace
} // namespace orchestrate
