#pragma once

#include "build/options.hpp"
#include "build/requirements.hpp"
#include "engine/executor.hpp"
#include "manifest/manifest.hpp"
#include "rules/project_graph.hpp"
#include "toolchain/toolchain.hpp"

namespace orchestrate {

/// A project and those that it depends on, with the tools found once for all of them: everything from which graphs
/// are made and run. It is good until its observer starts over.
class Workspace {
public:
  Workspace(const BuildOptions& options, Observer& observer);
  Workspace(const BuildOptions& options, Observer& observer, Manifest project);

  Observer& observer;
  /// Here and in `dependencies`, the features are selected.
  Manifest manifest;
  /// Direct or not, each after its own.
  std::vector<Manifest> dependencies;
  /// Those that the options choose.
  std::vector<int> majors;
  std::unique_ptr<Toolchain> toolchain;

  /// Each project has its own pins and needs, and so may get a toolkit of its own.
  const Toolkit& toolkit(const Manifest& project, int major);
  const Toolkit& toolkit(int major) { return toolkit(manifest, major); }
  /// The project's graphs for that major then see no CUDA header.
  void do_without_toolkit(int major) { toolkits_[{manifest.root, major}] = {.toolkit = {.major = major}}; }

  /// For `manifest` or one of `dependencies`. The sites of its own dependencies are left empty.
  GraphRequest graph_request(const Manifest& project, int major);
  /// Runs the steps of a request, as far as the mode allows, and gives it their results.
  struct StepRun {
    Graph graph;
    Execution execution;
  };
  std::vector<StepRun> run_steps(GraphRequest& request, ExecuteOptions::Mode mode = ExecuteOptions::Mode::build);
  /// The results last as long as the workspace.
  Execution execute(const Graph& graph, int major, ExecuteOptions::Mode mode = ExecuteOptions::Mode::build);

private:
  const BuildOptions options_;
  Store store_;
  /// By project root and major.
  std::map<std::pair<std::string, int>, LineToolkits> toolkits_;
};

/// Runs `attempt` again for as long as inputs change under it. Finished actions stay cached.
void until_inputs_settle(Observer& observer, const std::function<void()>& attempt);

} // namespace orchestrate
