#include "build/build.hpp"

#include "build/build_directory.hpp"
#include "rules/bindings.hpp"
#include "rules/bundles.hpp"
#include "rules/extensions.hpp"
#include "rules/python_steps.hpp"
#include "rules/site.hpp"
#include "support/os/lock.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t builds_kept = 8;
constexpr size_t fields_per_build = 8;
constexpr const char* snapshot_prefix = "snapshot-";

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// Whatever decides a build and is not one of the observer's facts.
std::string snapshot_name(const BuildOptions& options) {
  return snapshot_prefix +
         digest_of_fields({"2", os::own_executable(), options.root, fs::current_path(), join(options.cuda, ","),
                           options.python, encode_record(options.toolkits), options.debug ? "debug" : "release",
                           options.strict ? "strict" : "", options.relocatable ? "relocatable" : ""});
}

std::string reports_name(int major) { return fmt::format("reports-cu{}", major); }
std::string last_key_name(int major) { return fmt::format("last-key-cu{}", major); }

/// A snapshot is the observer's facts, and then one field for the builds that they led to.
Strings make_snapshot(Observer& observer, const std::vector<Built>& builds) {
  Strings results;
  for (const auto& built : builds) {
    append(results, {std::to_string(built.major), built.toolkit, built.toolkit_version, built.python, built.key,
                     std::to_string(built.executed.size() + built.cached), encode_record(built.warnings),
                     encode_record(built.dependencies)});
  }
  Strings snapshot = observer.save();
  snapshot.push_back(encode_record(results));
  return snapshot;
}

std::vector<Built> builds_in(const Strings& snapshot, const BuildDirectory& directory) {
  const Strings results = decode_record(snapshot.empty() ? "" : snapshot.back()).value_or(Strings());
  std::vector<Built> builds;
  for (size_t i = 0; i + fields_per_build <= results.size(); i += fields_per_build) {
    const int major = std::stoi(results[i]);
    builds.push_back({major,
                      results[i + 1],
                      results[i + 2],
                      results[i + 3],
                      results[i + 4],
                      directory.folder(major, results[i + 4]),
                      {},
                      std::stoul(results[i + 5]),
                      0,
                      decode_record(results[i + 6]).value_or(Strings()),
                      decode_record(results[i + 7]).value_or(Strings())});
  }
  return builds;
}

/// Builds one major of one project. `builds` has those of its dependencies, by root.
Built build_one(Workspace& workspace, int major, const std::map<fs::path, Built>& builds, Trace& trace) {
  BuildDirectory directory(workspace.manifest.root);
  Planner planner = workspace.planner(major);
  for (size_t i = 0; i < workspace.dependencies.size(); ++i) {
    planner.use_dependency_build(i, builds.at(workspace.dependencies[i].root).site());
  }
  plan_project(planner);
  const Execution execution = workspace.execute(planner);
  trace.add(execution, major);

  const auto publishing = Clock::now();
  const Python& python = workspace.host.python;
  const std::string key = directory.publish(planner.graph, execution, major,
                                            {python.abi_tag, planner.debug ? "debug" : "release"}, planner.observer);
  const fs::path folder = directory.folder(major, key);
  directory.save_compile_commands(key, compile_commands(planner.graph, folder), planner.observer);
  directory.save_state(reports_name(major), save_reports(execution));
  directory.save_state(last_key_name(major), {key});
  trace.add(fmt::format("cu{} publish", major), "driver", publishing, Clock::now());
  return {major,
          planner.toolkit.root,
          planner.toolkit.version(),
          python.executable,
          key,
          folder,
          execution.labels(ActionReport::State::executed),
          execution.labels(ActionReport::State::cached).size(),
          0,
          planner.graph.warnings};
}

Built build_major(Workspace& workspace, int major, Trace& trace) {
  const auto start = Clock::now();
  std::map<fs::path, Built> builds;
  std::vector<os::Descriptor> leases;
  for (const auto& dependency : workspace.dependencies) {
    Workspace theirs = workspace.of_dependency(dependency, major);
    builds[dependency.root] = build_one(theirs, major, builds, trace);
    std::ranges::move(builds[dependency.root].take_leases(), std::back_inserter(leases));
    BuildDirectory(dependency.root).prune(builds_kept);
  }
  Built built = build_one(workspace, major, builds, trace);
  for (const auto& dependency : workspace.dependencies) {
    const Built& theirs = builds[dependency.root];
    append(built.executed, theirs.executed);
    built.cached += theirs.cached;
    append(built.warnings, theirs.warnings);
    built.dependencies.push_back(theirs.folder);
  }
  built.seconds = seconds_since(start);
  return built;
}

/// A dependency is taken as it was last built.
std::vector<Explanation> explain_one(Workspace& workspace, int major) {
  Planner planner = workspace.planner(major);
  for (size_t i = 0; i < workspace.dependencies.size(); ++i) {
    const BuildDirectory theirs(workspace.dependencies[i].root);
    planner.use_dependency_build(i, theirs.folder(major, join(theirs.load_state(last_key_name(major)), "")) / "site");
  }
  plan_project(planner);
  return explain(planner.graph, planner.observer, workspace.execute(planner, true),
                 BuildDirectory(workspace.manifest.root).load_state(reports_name(major)));
}

} // namespace

Strings Built::sites() const {
  Strings all = {site()};
  for (const auto& dependency : dependencies) {
    all.push_back(dependency + "/site");
  }
  return all;
}

std::vector<os::Descriptor> Built::take_leases() const {
  std::vector<os::Descriptor> leases;
  for (const fs::path each : sites()) {
    leases.push_back(os::take_lease(each.parent_path() / BuildDirectory::marker));
  }
  return leases;
}

os::Variables environment_for(const Built& built, const Manifest& manifest, const fs::path& folder) {
  Strings path = built.sites();
  os::Variables environment = {{"ORCHESTRATE_CUDA", std::to_string(built.major)}};
  // Python puts the working folder first, where the bare sources would hide the build.
  if (Observer observer; source_folder(observer, manifest) == "." && folder == manifest.root) {
    environment["PYTHONSAFEPATH"] = "1";
    path.push_back(manifest.root);
  }
  append(path, split(os::variable("PYTHONPATH"), ":"));
  environment["PYTHONPATH"] = join(path, ":");
  return environment;
}

Strings with_interpreter(Strings argv, const std::string& python) {
  if (argv[0] == "python" || argv[0] == "python3") {
    argv[0] = python;
  }
  return argv;
}

void plan_project(Planner& planner) {
  const std::vector<Module> modules = find_modules(planner.observer, planner.manifest, planner.toolkit.major);
  plan_bindings(planner);
  const auto bundled = plan_bundles(planner);
  plan_extensions(planner, modules);
  plan_site(planner, bundled);
  plan_module_stubs(planner, modules);
}

std::vector<Built> build_project(const BuildOptions& options, Trace& trace) {
  const auto start = Clock::now();
  BuildDirectory directory(options.root);
  Observer observer;
  const std::string name = snapshot_name(options);
  const Strings snapshot = directory.load_state(name);
  std::vector<Built> builds = builds_in(snapshot, directory);
  const auto verdict = builds.empty() ? Observer::Verdict::changed : observer.recheck(snapshot);
  trace.add("check the last build's facts", "driver", start, Clock::now());

  if (verdict == Observer::Verdict::changed) {
    observer.restart();
    observer.take_hints(snapshot.empty() ? directory.load_newest_state(snapshot_prefix) : snapshot);
    until_inputs_settle(observer, [&] {
      const auto probing = Clock::now();
      Workspace workspace(options, observer);
      // A missing toolkit is reported before any major is built.
      for (const int major : workspace.majors) {
        workspace.toolkit(major);
      }
      trace.add("find the tools", "driver", probing, Clock::now());
      builds.clear();
      for (const int major : workspace.majors) {
        builds.push_back(build_major(workspace, major, trace));
      }
    });
    directory.prune(builds_kept);
  }
  if (verdict != Observer::Verdict::same) {
    directory.save_state(name, make_snapshot(observer, builds));
  }
  for (const auto& built : builds) {
    os::touch(built.folder / BuildDirectory::marker);
  }
  directory.mark_current(builds.back().major, builds.back().key);

  // The first build answers for the time that they all share.
  double others = 0;
  for (size_t i = 1; i < builds.size(); ++i) {
    others += builds[i].seconds;
  }
  builds.front().seconds = seconds_since(start) - others;
  return builds;
}

std::vector<std::pair<int, std::vector<Explanation>>> explain_project(const BuildOptions& options) {
  const BuildDirectory directory(options.root);
  Observer observer;
  observer.take_hints(directory.load_newest_state(snapshot_prefix));
  std::vector<std::pair<int, std::vector<Explanation>>> explained;
  until_inputs_settle(observer, [&] {
    Workspace workspace(options, observer);
    explained.clear();
    for (const int major : workspace.majors) {
      auto& explanations = explained.emplace_back(major, std::vector<Explanation>()).second;
      for (const auto& dependency : workspace.dependencies) {
        Workspace theirs = workspace.of_dependency(dependency, major);
        for (auto& explanation : explain_one(theirs, major)) {
          explanation.action += " of " + dependency.package;
          explanations.push_back(std::move(explanation));
        }
      }
      std::ranges::move(explain_one(workspace, major), std::back_inserter(explanations));
    }
  });
  return explained;
}

} // namespace orchestrate
