// The course of a build: check the snapshot; if it fails, make each project's graph, run it, and publish the result.

#include "build/build.hpp"

#include "build/compile_commands.hpp"
#include "build/snapshot.hpp"
#include "build/workspace.hpp"
#include "rules/inspection.hpp"

namespace orchestrate {
namespace {

using Clock = Trace::Clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

// The states in which a build leaves what `explain` needs.
std::string reports_name(const Manifest& project, int major) {
  return fmt::format("action-reports-{}-cu{}", project.platform.name(), major);
}
std::string last_key_name(const Manifest& project, int major) {
  return fmt::format("last-key-{}-cu{}", project.platform.name(), major);
}

BuildFiles files_to_publish(Workspace& workspace, const ProjectGraph& project, const Artifacts& artifacts) {
  const std::string linked_ending = workspace.toolchain->platform().shared_object_file("");
  BuildFiles files;
  for (const auto& [path, input] : project.published) {
    Artifact artifact =
        input.is_source() ? Artifact{.digest = workspace.observer.digest(input.real())} : artifacts.find(input);
    std::string source = input.is_source() ? input.real() : artifact.file.string();
    if (artifact.digest.empty()) {
      throw Error("cannot read {}; check its permissions", source);
    }
    const bool is_executable =
        input.is_source() ? workspace.observer.is_executable(input.real()) : input.text().ends_with(linked_ending);
    files.emplace_hint(
        files.end(), path,
        BuildFile{.digest = std::move(artifact.digest), .source = std::move(source), .is_executable = is_executable});
  }
  return files;
}

/// Publishes the outcome of a graph, with the state that goes with it.
Built publish_build(Workspace& workspace, const GraphRequest& request, const ProjectGraph& project,
                    const Execution& execution) {
  const Python& python = workspace.toolchain->python();
  const int major = request.toolkit.major;
  BuildDirectory directory(request.manifest.root, request.manifest.platform);
  const Strings identity = {python.abi_tag, request.configuration == Configuration::debug ? "debug" : "release"};
  const auto [key, lease] = directory.publish(files_to_publish(workspace, project, *execution.artifacts), major,
                                              identity, workspace.observer);

  Built built = {.major = major,
                 .toolkit = request.toolkit.root,
                 .toolkit_version = request.toolkit.version(),
                 .python = python.executable,
                 .key = key,
                 .folder = directory.folder(major, key),
                 .warnings = project.warnings,
                 .leases = {lease},
                 .platform = directory.platform()};
  for (const auto& [start, file] : project.warning_files) {
    for (const auto& line : split(execution.artifacts->read(file), "\n")) {
      built.warnings.push_back(start + line);
    }
  }
  for (const ActionReport& report : execution.reports) {
    if (report.state == ActionReport::State::executed) {
      built.executed.push_back({.label = report.label, .module = report.product});
    } else if (report.state == ActionReport::State::cached) {
      ++built.cached;
    }
  }
  directory.save_compile_commands(key, compile_commands(project, built.folder), workspace.observer);
  directory.save_state(reports_name(request.manifest, major), save_reports(execution));
  directory.save_state(last_key_name(request.manifest, major), {key});
  return built;
}

/// Builds one major of one project. `finished` has the builds of its dependencies, by their roots.
Built build_one(Workspace& workspace, const Manifest& manifest, int major, const std::map<fs::path, Built>& finished,
                Trace& trace) {
  GraphRequest request = workspace.graph_request(manifest, major);
  for (GraphRequest::Dependency& dependency : request.dependencies) {
    dependency.site = finished.at(dependency.manifest->root).site();
  }
  const std::vector<Workspace::StepRun> step_runs = workspace.run_steps(request);
  const ProjectGraph project = project_graph(workspace.observer, *workspace.toolchain, request);
  Execution execution = workspace.execute(project.graph, major);
  for (const Workspace::StepRun& run : step_runs) {
    std::ranges::copy(run.execution.reports, std::back_inserter(execution.reports));
  }
  trace.add(execution, major);

  const auto publishing = Clock::now();
  Built built = publish_build(workspace, request, project, execution);
  append(built.warnings,
         inspect_binaries(workspace.observer, workspace.toolchain->python(), request, project, built.site()));
  trace.add_own_work(fmt::format("cu{} publish", major), publishing);
  return built;
}

Built build_with_dependencies(Workspace& workspace, int major, Trace& trace) {
  const auto start = Clock::now();
  std::map<fs::path, Built> finished;
  for (const Manifest& dependency : workspace.dependencies) {
    Built theirs = build_one(workspace, dependency, major, finished, trace);
    BuildDirectory(dependency.root).prune(BuildDirectory::builds_kept);
    finished[dependency.root] = std::move(theirs);
  }

  Built built = build_one(workspace, workspace.manifest, major, finished, trace);
  for (const Manifest& dependency : workspace.dependencies) {
    const Built& theirs = finished.at(dependency.root);
    built.executed.insert(built.executed.end(), theirs.executed.begin(), theirs.executed.end());
    built.cached += theirs.cached;
    append(built.warnings, theirs.warnings);
    built.dependencies.push_back(theirs.folder);
    built.leases.push_back(theirs.leases.front());
  }
  built.seconds = seconds_since(start);
  return built;
}

std::vector<Built> build_each_major(const BuildOptions& options, Observer& observer, Trace& trace) {
  const auto probing = Clock::now();
  Workspace workspace(options, observer);
  // A missing toolkit is reported before any major is built.
  for (const int major : workspace.majors) {
    workspace.toolkit(major);
  }
  trace.add_own_work("find the tools", probing);

  std::vector<Built> builds;
  for (const int major : workspace.majors) {
    builds.push_back(build_with_dependencies(workspace, major, trace));
  }
  return builds;
}

/// A dependency is taken as it was last built.
LineExplanation explain_one(Workspace& workspace, const Manifest& manifest, int major) {
  GraphRequest request = workspace.graph_request(manifest, major);
  for (GraphRequest::Dependency& dependency : request.dependencies) {
    const BuildDirectory theirs(dependency.manifest->root, manifest.platform);
    dependency.site = theirs.folder(major, join(theirs.load_state(last_key_name(manifest, major)), "")) / "site";
  }
  const std::vector<Workspace::StepRun> step_runs = workspace.run_steps(request, ExecuteOptions::Mode::dry_run);
  const ProjectGraph project = project_graph(workspace.observer, *workspace.toolchain, request);
  const Execution dry_run = workspace.execute(project.graph, major, ExecuteOptions::Mode::dry_run);
  const Strings last_reports = BuildDirectory(manifest.root).load_state(reports_name(manifest, major));
  LineExplanation line = {.major = major,
                          .actions = explain(project.graph, workspace.observer, dry_run, last_reports),
                          .keys = list_keys(project.graph, dry_run)};
  for (const Workspace::StepRun& run : step_runs) {
    std::ranges::move(list_keys(run.graph, run.execution), std::back_inserter(line.keys));
  }
  return line;
}

LineExplanation explain_with_dependencies(Workspace& workspace, int major) {
  LineExplanation line = {.major = major};
  const auto add = [&](const Manifest& project, const std::string& label_suffix) {
    LineExplanation own = explain_one(workspace, project, major);
    for (Explanation& explanation : own.actions) {
      explanation.action += label_suffix;
      line.actions.push_back(std::move(explanation));
    }
    for (KeyListing& key : own.keys) {
      key.action += label_suffix;
      line.keys.push_back(std::move(key));
    }
  };
  for (const Manifest& dependency : workspace.dependencies) {
    add(dependency, " of " + dependency.title());
  }
  add(workspace.manifest, "");
  return line;
}

} // namespace

std::vector<Built> build_project(const BuildOptions& options, Trace& trace) {
  const auto start = Clock::now();
  BuildDirectory directory(options.root, options.platform);
  Snapshot snapshot(directory, options);
  std::vector<Built> builds = snapshot.builds();
  // The leases come before the check, so that what is found in place stays there.
  if (!std::ranges::all_of(builds, &Built::take_leases)) {
    builds.clear();
  }
  Observer observer;
  const auto verdict = builds.empty() ? Observer::Verdict::changed : observer.recheck(snapshot.take_facts());
  trace.add_own_work("check the last build's facts", start);

  if (verdict == Observer::Verdict::changed) {
    if (builds.empty()) {
      // Another request's snapshot still knows the digests of most files.
      observer.take_hints(directory.load_newest_snapshot());
    }
    until_inputs_settle(observer, [&] { builds = build_each_major(options, observer, trace); });
    directory.prune(BuildDirectory::builds_kept);
  }
  if (verdict != Observer::Verdict::same) {
    snapshot.replace(observer, builds);
  }

  // The marker's time tells `prune` which builds were used last.
  for (const Built& built : builds) {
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

std::vector<LineExplanation> explain_project(const BuildOptions& options) {
  Observer observer;
  observer.take_hints(BuildDirectory(options.root).load_newest_snapshot());
  std::vector<LineExplanation> lines;
  until_inputs_settle(observer, [&] {
    Workspace workspace(options, observer);
    lines.clear();
    for (const int major : workspace.majors) {
      lines.push_back(explain_with_dependencies(workspace, major));
    }
  });
  return lines;
}

} // namespace orchestrate
