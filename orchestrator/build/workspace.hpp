#pragma once

#include "engine/executor.hpp"
#include "rules/planner.hpp"
#include "toolchain/discovery.hpp"

namespace orchestrate {

/// What the command line says about a build.
struct BuildOptions {
  fs::path root;
  /// Majors or "all". With none, ORCHESTRATE_CUDA decides, and then the current line.
  Strings cuda;
  std::string python;
  Strings toolkits;
  bool debug = false;
  bool strict = false;
  /// For a wheel: the build holds no path of this machine.
  bool relocatable = false;
  /// 0 for the default.
  unsigned jobs = 0;
  os::Jobserver* jobserver = nullptr;
};

/// The majors that `cuda` names, or with none the default, among the registered ones.
std::vector<int> chosen_majors(const Strings& cuda, const std::vector<int>& registered, Observer& observer);

/// What a toolkit must have to build one line of a project.
ToolkitRequest toolkit_request(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                               const Python& python);

/// A project with its tools found: everything from which graphs are planned and run.
class Workspace {
public:
  Workspace(const BuildOptions& options, Observer& observer);
  Workspace(const BuildOptions& options, Observer& observer, Manifest manifest);

  Manifest manifest;
  /// Direct or not, each after its own.
  const std::vector<Manifest> dependencies;
  const std::vector<int> majors;
  const Host host;
  Store store;

  /// The same request, made of a dependency.
  Workspace of_dependency(const Manifest& dependency, int major) const;

  const Toolkit& toolkit(int major);
  /// Plans for that major then see no CUDA header.
  void do_without_toolkit(int major) { toolkits_[major] = {.major = major}; }
  /// An empty plan for one major.
  Planner planner(int major);
  Execution execute(const Planner& planner, bool dry_run = false);

private:
  const BuildOptions options_;
  Observer& observer_;
  std::map<int, Toolkit> toolkits_;
};

/// Runs `attempt` again for as long as inputs change under it. Finished actions stay cached.
void until_inputs_settle(Observer& observer, const std::function<void()>& attempt);

} // namespace orchestrate
