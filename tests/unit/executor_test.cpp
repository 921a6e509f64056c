// What reruns and why, with a fake disk and runner and a real store.

#include "engine/executor.hpp"
#include "engine/explain.hpp"
#include "fakes.hpp"

#include "expectations.hpp"

#include <random>

namespace orchestrate {
namespace {

/// A project of one source, which a first action expands and a second copies.
class Executing : public testing::Test {
protected:
  Executing() {
    disk.write("/p/main", "main\ninclude header");
    disk.write("/p/late/header", "late");
  }
  ~Executing() override { fs::remove_all(folder); }

  static Action join_action(const std::string& label, const Input& input, const std::string& output) {
    return {.label = label,
            .inputs = {input},
            .outputs = {{output}},
            .work = Command{.argv = {"join", output, input.text()},
                            .environment = {{"SEARCH", "made:project/early:project/late"}},
                            .reports = Command::Reports::depfile,
                            .search_dirs = {"made", "project/early", "project/late"}}};
  }
  static Command& command_of(Action& action) { return std::get<Command>(action.work); }

  Graph make_graph() const {
    Graph graph;
    const Mount project = graph.add_mount("project", root);
    // The reader comes first, which must make no difference.
    graph.add(join_action("link", OutputPath{"object"}, "module"));
    Action compile = join_action("compile", project.at("main"), "object");
    adjust(graph, compile);
    graph.add(std::move(compile));
    return graph;
  }

  /// Returns the labels of the actions that ran, and sets `module`.
  Strings build() {
    const Graph graph = make_graph();
    Observer observer(disk);
    Store store(folder, UINT64_MAX);
    const Execution execution = execute(graph, store, observer, {.jobs = 2, .runner = &runner});
    module = execution.artifacts->read(OutputPath{"module"});
    saved_reports = save_reports(execution);
    Strings executed;
    for (const ActionReport& report : execution.reports) {
      if (report.state == ActionReport::State::executed) {
        executed.push_back(report.label);
      }
    }
    std::sort(executed.begin(), executed.end());
    return executed;
  }

  std::string failure() {
    try {
      build();
    } catch (const Error& error) {
      return error.what();
    }
    return "the build succeeded";
  }

  /// "label: reason" for each reason.
  Strings reasons() {
    const Graph graph = make_graph();
    Observer observer(disk);
    Store store(folder, UINT64_MAX);
    const Execution dry_run =
        execute(graph, store, observer, {.mode = ExecuteOptions::Mode::dry_run, .runner = &runner});
    Strings lines;
    for (const Explanation& explanation : explain(graph, observer, dry_run, saved_reports)) {
      for (const auto& reason : explanation.reasons) {
        lines.push_back(explanation.action + ": " + reason);
      }
    }
    return lines;
  }

  const Strings both = {"compile", "link"};
  const fs::path folder = os::make_unique_directory(fs::temp_directory_path());
  FakeDisk disk;
  FakeRunner runner{disk};
  std::string root = "/p";
  /// Changes the graph, or the first action before it is added.
  std::function<void(Graph&, Action&)> adjust = [](Graph&, Action&) {};
  std::string module;
  Strings saved_reports;
};

TEST_F(Executing, RunsEachActionOnce) {
  EXPECT_EQ(reasons(), (Strings{"compile: it has not been built here before", "link: waits for compile"}));
  EXPECT_TRUE(runner.commands.empty());
  EXPECT_EQ(build(), both);
  EXPECT_EQ(module, "main\nlate\n");
  EXPECT_EQ(build(), Strings());
  EXPECT_EQ(reasons(), Strings());
}

TEST_F(Executing, RerunsForAFileThatWasOnlyReportedAsRead) {
  build();
  disk.write("/p/late/header", "edited");
  EXPECT_EQ(reasons(), (Strings{"compile: file /p/late/header changed", "link: waits for compile"}));
  EXPECT_EQ(build(), both);
  EXPECT_EQ(module, "main\nedited\n");
}

TEST_F(Executing, RerunsForAFileThatShadowsAnother) {
  build();
  disk.write("/p/early/unrelated", "");
  EXPECT_EQ(build(), Strings());
  disk.write("/p/early/header", "early");
  EXPECT_EQ(reasons().front(), "compile: same-named file /p/early/header is new");
  EXPECT_EQ(build(), both);
  EXPECT_EQ(module, "main\nearly\n");
}

TEST_F(Executing, RerunsForWhatTheCommandWasSeenToLookAt) {
  disk.write("/p/blob", "one");
  disk.write("/p/folder/one", "");
  runner.accesses = {{.kind = os::AccessKind::read, .found = os::Found::yes, .path = "project/blob"},
                     {.kind = os::AccessKind::listed, .found = os::Found::yes, .path = "project/./folder/"},
                     {.kind = os::AccessKind::probed, .found = os::Found::no, .path = "/elsewhere/absent"}};
  build();
  EXPECT_EQ(build(), Strings());
  disk.write("/p/blob", "two");
  disk.write("/p/folder/two", "");
  disk.write("/elsewhere/absent", "");
  EXPECT_EQ(reasons(), (Strings{"compile: file /p/blob changed", "compile: folder /p/folder changed",
                                "compile: path /elsewhere is new", "link: waits for compile"}));
}

TEST_F(Executing, KeysNothingThatTheCommandMadeItself) {
  runner.accesses = {{.kind = os::AccessKind::written, .found = os::Found::yes, .path = "/elsewhere/made"},
                     {.kind = os::AccessKind::read, .found = os::Found::yes, .path = "/elsewhere/made/file"}};
  build();
  disk.write("/elsewhere/made/file", "");
  EXPECT_EQ(build(), Strings());
}

TEST_F(Executing, KeepsNoResultIfWhatWasMissedHasAppeared) {
  runner.accesses = {{.kind = os::AccessKind::probed, .found = os::Found::no, .path = "project/absent"}};
  runner.meanwhile = [&] { disk.write("/p/absent", ""); };
  EXPECT_THROW(build(), InputChanged);
}

TEST_F(Executing, KeysASearchPathByWhatIsFoundOnIt) {
  for (const std::string file : {"/a/module", "/b/module", "/c/unrelated", "/d/module"}) {
    disk.write(file, file == "/d/module" ? "other" : "same");
  }
  Strings path = {"/a"};
  adjust = [&](Graph&, Action& action) { command_of(action).search_path = path; };
  runner.accesses = {{.kind = os::AccessKind::read, .found = os::Found::yes, .path = "/a/module"}};
  build();
  path = {"/c", "/b"};
  EXPECT_EQ(build(), Strings());
  path = {"/d", "/b"};
  EXPECT_EQ(build(), Strings{"compile"});
}

TEST_F(Executing, StopsAtAnOutputThatCameOutTheSame) {
  build();
  disk.write("/p/main", "main\n\ninclude header");
  EXPECT_EQ(build(), Strings{"compile"});
}

TEST_F(Executing, RunsNothingForAnotherCheckout) {
  build();
  root = "/q";
  disk.write("/q/main", "main\ninclude header");
  disk.write("/q/late/header", "late");
  EXPECT_EQ(build(), Strings());
}

TEST_F(Executing, KeysTheEnvironment) {
  disk.write("/p/other/header", "other");
  build();
  adjust = [](Graph&, Action& action) { command_of(action).environment["SEARCH"] = "project/other"; };
  EXPECT_EQ(reasons().front(),
            "compile: variable SEARCH changed from 'made:project/early:project/late' to 'project/other'");
  EXPECT_EQ(build(), both);
  EXPECT_EQ(module, "main\nother\n");
}

TEST_F(Executing, KeysTheArgumentsAndBothKindsOfIngredient) {
  build();
  adjust = [](Graph& graph, Action& action) {
    command_of(action).argv.emplace_back("-fast");
    action.ingredients = {Ingredient::program("/bin/join", "")};
    graph.ingredients = {Ingredient::setting("platform", "new")};
  };
  EXPECT_EQ(reasons(), (Strings{"compile: arguments changed, added -fast", "compile: platform is new",
                                "compile: program join is new", "link: waits for compile"}));
}

TEST_F(Executing, PassesOnButDoesNotKeyWhatOnlySaysWhereThingsAre) {
  adjust = [](Graph&, Action& action) {
    command_of(action).argv[0] = "/elsewhere/join";
    command_of(action).derived_arguments = {"-seed"};
    command_of(action).folder_variables = {{"PLACES", "/here"}};
  };
  build();
  EXPECT_EQ(runner.commands.front().argv.back(), "-seed");
  EXPECT_EQ(runner.commands.front().environment.at("PLACES"), "/here");
  adjust = [](Graph&, Action&) {};
  EXPECT_EQ(build(), Strings());
}

TEST_F(Executing, CountsAnOfferedFileOnlyIfItIsRead) {
  std::map<std::string, std::string> offered = {{"made/header", "one"}, {"made/unread", "one"}};
  adjust = [&](Graph& graph, Action& action) {
    for (const auto& [path, content] : offered) {
      action.offered.emplace(path, graph.add_literal(path, content));
    }
  };
  build();
  offered["made/unread"] = "two";
  EXPECT_EQ(build(), Strings());
  offered["made/header"] = "two";
  EXPECT_EQ(build(), both);
  EXPECT_EQ(module, "main\ntwo\n");
  offered.erase("made/header");
  build();
  EXPECT_EQ(module, "main\nlate\n");
}

TEST_F(Executing, KeepsNoResultOfARunDuringWhichAFileChanged) {
  for (const std::string file : {"/p/main", "/p/late/header", "/p/early/header"}) {
    runner.meanwhile = [&] { disk.write(file, disk.read(file).value_or("") + "\nmore"); };
    EXPECT_THROW(build(), InputChanged) << file;
  }
  runner.meanwhile = nullptr;
  EXPECT_EQ(build(), both);
  EXPECT_EQ(module, "main\nmore\nmore\n");
}

TEST_F(Executing, NoticesAnEditThatIsUndoneDuringTheRun) {
  runner.meanwhile = [&] {
    disk.write("/p/late/header", "edited");
    disk.write("/p/late/header", "late");
  };
  EXPECT_THROW(build(), InputChanged);
}

TEST_F(Executing, NoticesAProgramThatIsReplacedDuringTheRun) {
  disk.write("/bin/join", "old");
  adjust = [](Graph&, Action& action) { action.ingredients = {Ingredient::program("/bin/join", digest_of("old"))}; };
  runner.meanwhile = [&] { disk.write("/bin/join", "new"); };
  EXPECT_THROW(build(), InputChanged);
}

TEST_F(Executing, ReportsAFailureWithRealPathsAndDoesNotKeepIt) {
  disk.write("/p/main", "fail");
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(failure(), "compile exited with status 1\n$ join object /p/main\n/p/main:1: told to fail");
  }
  EXPECT_EQ(runner.commands.size(), 2);
}

TEST_F(Executing, NamesAMissingSourceAndAMissingOutput) {
  adjust = [](Graph&, Action& action) { action.outputs.push_back({"forgotten"}); };
  EXPECT_HAS(failure(), "compile succeeded but did not write forgotten");
  disk.remove("/p/main");
  EXPECT_EQ(failure(), "cannot read /p/main; check that it exists and is readable");
}

TEST_F(Executing, RefusesAReadFromAForbiddenFolder) {
  adjust = [](Graph& graph, Action&) { graph.forbidden["/p/late"] = "it is forbidden"; };
  EXPECT_EQ(failure(), "compile read /p/late/header, but it is forbidden");
}

TEST_F(Executing, CallsAFunctionWithItsInputs) {
  Strings outputs = {"made"};
  adjust = [&](Graph&, Action& action) {
    action.work = [&](const Strings& inputs, unsigned) {
      EXPECT_EQ(inputs, Strings{disk.read("/p/main").value()});
      return outputs;
    };
  };
  build();
  EXPECT_EQ(module, "made\n");
  outputs.clear();
  disk.write("/p/main", "other");
  EXPECT_HAS(failure(), "'compile' made 0 outputs of its 1");
}

TEST_F(Executing, RebuildsWhatIsDamagedInTheStore) {
  for (const char* part : {"objects", "actions"}) {
    build();
    for (const auto& entry : fs::recursive_directory_iterator(folder / "store-v1" / part)) {
      if (entry.is_regular_file()) {
        fs::resize_file(entry, entry.file_size() - 1);
      }
    }
    EXPECT_EQ(reasons().front(), "compile: its result is no longer in the store");
    EXPECT_FALSE(build().empty());
    EXPECT_EQ(module, "main\nlate\n");
  }
}

TEST_F(Executing, IsNeverStaleUnderRandomEdits) {
  std::mt19937 random(1);
  for (int step = 0; step < 100; ++step) {
    const std::string file = random() % 2 ? "/p/early/header" : "/p/late/header";
    if (random() % 3 == 0 && disk.read("/p/early/header") && disk.read("/p/late/header")) {
      disk.remove(file);
    } else {
      disk.write(file, std::to_string(random() % 3));
    }
    build();
    const std::string header = disk.read("/p/early/header").value_or(disk.read("/p/late/header").value_or(""));
    ASSERT_EQ(module, "main\n" + header + "\n") << "step " << step;
  }
}

} // namespace
} // namespace orchestrate
