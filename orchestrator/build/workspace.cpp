// Loads a project and its tools, and runs graphs within this machine's capacity.

#include "build/workspace.hpp"

#include "manifest/monorepo.hpp"
#include "support/log.hpp"
#include "support/os/capacity.hpp"

#include <thread>

namespace orchestrate {
namespace {

constexpr int most_attempts = 8;
/// Under make, the tokens are the limit, and this only bounds the threads that wait for one.
constexpr unsigned jobs_under_make = 64;

/// A shared machine has more memory than one user's build may take.
os::Capacity capacity_to_use() {
  constexpr const char* variable = "ORCHESTRATE_MEMORY";
  os::Capacity capacity = os::capacity();
  if (const std::string limit = os::variable(variable); !limit.empty()) {
    capacity.memory_mib =
        static_cast<unsigned>(std::min<uint64_t>(capacity.memory_mib, parse_size(limit, variable) >> 20U));
  }
  return capacity;
}

unsigned job_count(const BuildOptions& options, const os::Capacity& capacity) {
  if (options.jobs > 0) {
    return options.jobs;
  }
  if (options.jobserver && options.jobserver->offered()) {
    return jobs_under_make;
  }
  return capacity.jobs();
}

} // namespace

Workspace::Workspace(const BuildOptions& options, Observer& observer)
    : Workspace(options, observer, load_manifest(observer, options.root, options.platform)) {}

Workspace::Workspace(const BuildOptions& options, Observer& observer, Manifest project)
    : observer(observer), manifest(std::move(project)), dependencies(load_dependencies(observer, manifest)),
      majors(majors_on(options.platform, chosen_majors(options.cuda, manifest.majors, observer))), options_(options) {
  dependencies.push_back(std::move(manifest));
  select_features(dependencies, options.features, observer);
  CompilerPreference compiler = compiler_preference(observer, dependencies, majors);
  if (options.platform.is_native() && options.names_platform && options.destination == Destination::wheel &&
      can_build_portably(observer, dependencies, majors)) {
    compiler = CompilerPreference::portable;
  }
  toolchain = probe_toolchain(observer, {.python = options.python, .platform = options.platform, .compiler = compiler});
  majors = majors_to_build(observer, dependencies, options.cuda, toolchain->python());
  manifest = std::move(dependencies.back());
  dependencies.pop_back();
  if (options.strict) {
    manifest.strict = true;
    for (Manifest& dependency : dependencies) {
      dependency.strict = true;
    }
  }
}

const Toolkit& Workspace::toolkit(const Manifest& project, int major) {
  const std::pair<std::string, int> line = {project.root, major};
  if (!toolkits_.contains(line)) {
    toolkits_.emplace(line, find_line_toolkits(observer, project, major, options_.toolkits, toolchain->python()));
  }
  return toolkits_.at(line).toolkit;
}

GraphRequest Workspace::graph_request(const Manifest& project, int major) {
  GraphRequest request = {.manifest = project,
                          .toolkit = toolkit(project, major),
                          .configuration = options_.configuration,
                          .destination = options_.destination};
  if (const std::optional<Toolkit>& own = toolkits_.at({project.root, major}).with_nvcc) {
    request.toolkit_with_nvcc = &*own;
  }
  for (const Manifest* dependency : dependencies_among(observer, project, dependencies)) {
    request.dependencies.push_back({.manifest = dependency});
  }
  return request;
}

std::vector<Workspace::StepRun> Workspace::run_steps(GraphRequest& request, ExecuteOptions::Mode mode) {
  const int major = request.toolkit.major;
  std::vector<StepRun> runs;
  // Each round runs those whose own steps are done.
  while (request.step_results.size() < request.manifest.steps.at(major).size()) {
    ProjectGraph steps = step_graph(observer, *toolchain, request);
    Execution execution = execute(steps.graph, major, mode);
    const size_t known = request.step_results.size();
    for (const auto& [name, pack] : steps.published) {
      if (!execution.artifacts->find(pack).digest.empty()) {
        request.step_results[name] = execution.artifacts->read(pack);
      }
    }
    if (request.step_results.size() == known) {
      break;
    }
    runs.push_back({.graph = std::move(steps.graph), .execution = std::move(execution)});
  }
  return runs;
}

Execution Workspace::execute(const Graph& graph, int major, ExecuteOptions::Mode mode) {
  const os::Capacity capacity = capacity_to_use();
  return orchestrate::execute(
      graph, store_, observer,
      {.mode = mode,
       .jobs = job_count(options_, capacity),
       .memory_mib = capacity.memory_mib,
       .jobserver = options_.jobserver,
       .title = fmt::format("{}cu{}", options_.platform.is_native() ? "" : options_.platform.name() + " ", major)});
}

void until_inputs_settle(Observer& observer, const std::function<void()>& attempt) {
  for (int tries = 1;; ++tries) {
    try {
      attempt();
      return;
    } catch (const InputChanged& change) {
      if (tries == most_attempts) {
        throw Error("{} keeps changing during the build; stop whatever writes to it, and build again", change.path);
      }
      log::detail(fmt::format("{} changed during the build; starting over", change.path));
      // Lets the file clock move on, so that the same change is not seen twice.
      std::this_thread::sleep_for(std::chrono::milliseconds(20 * tries));
      observer.restart();
    }
  }
}

} // namespace orchestrate
