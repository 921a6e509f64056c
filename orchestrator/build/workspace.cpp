#include "build/workspace.hpp"

#include "manifest/monorepo.hpp"
#include "rules/bindings.hpp"
#include "rules/modules.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/capacity.hpp"

#include <thread>

namespace orchestrate {
namespace {

constexpr int most_attempts = 8;

} // namespace

std::vector<int> chosen_majors(const Strings& cuda, const std::vector<int>& registered, Observer& observer) {
  const Strings words = split(cuda.empty() ? observer.variable("ORCHESTRATE_CUDA") : join(cuda, ","), ", ");
  std::vector<int> majors;
  for (const auto& word : words) {
    if (word != "all" && (!is_number(word) || word.size() > 2)) {
      throw UsageError("{}: '{}' is neither a CUDA major, such as 12, nor 'all'; to choose a minor version, name its "
                       "toolkit with --toolkit",
                       cuda.empty() ? "ORCHESTRATE_CUDA" : "--cuda", word);
    }
    for (const int major : word == "all" ? registered : std::vector{std::stoi(word)}) {
      if (!contains(registered, major)) {
        throw UsageError("{}", unregistered_line(major, registered));
      }
      if (!contains(majors, major)) {
        majors.push_back(major);
      }
    }
  }
  return majors.empty() ? std::vector{registered.front()} : majors;
}

ToolkitRequest toolkit_request(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                               const Python& python) {
  return {manifest.line(major), needed_toolkit_headers(observer, manifest, major), named, python.path,
          needs_nvcc(observer, manifest, major)};
}

Workspace::Workspace(const BuildOptions& options, Observer& observer)
    : Workspace(options, observer, load_manifest(observer, options.root)) {}

Workspace::Workspace(const BuildOptions& options, Observer& observer, Manifest project)
    : manifest(std::move(project)), dependencies(load_dependencies(observer, manifest)),
      majors(chosen_majors(options.cuda, manifest.majors, observer)), host(probe_host(observer, options.python)),
      options_(options), observer_(observer) {
  manifest.strict = manifest.strict || options.strict;
}

Workspace Workspace::of_dependency(const Manifest& dependency, int major) const {
  BuildOptions options = options_;
  options.root = dependency.root;
  options.cuda = {std::to_string(major)};
  return {options, observer_, dependency};
}

const Toolkit& Workspace::toolkit(int major) {
  if (!toolkits_.contains(major)) {
    toolkits_[major] =
        find_toolkit(observer_, toolkit_request(observer_, manifest, major, options_.toolkits, host.python));
  }
  return toolkits_[major];
}

Planner Workspace::planner(int major) {
  Planner planner = {observer_, manifest, host, toolkit(major), options_.debug, options_.relocatable};
  for (const auto& dependency : dependencies) {
    planner.add_dependency(dependency);
  }
  return planner;
}

Execution Workspace::execute(const Planner& planner, bool dry_run) {
  // Under make, the tokens are the limit.
  const bool under_make = options_.jobserver && options_.jobserver->offered();
  const os::Capacity capacity = os::capacity();
  const unsigned jobs = options_.jobs ? options_.jobs : under_make ? 64 : capacity.jobs();
  return orchestrate::execute(
      planner.graph, store, observer_,
      {jobs, capacity.memory_mib, options_.jobserver, dry_run, fmt::format("cu{}", planner.toolkit.major)});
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
