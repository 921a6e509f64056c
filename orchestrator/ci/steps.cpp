// The steps of `ci run`: setting a line up, and testing its build or its wheel.

#include "ci/steps.hpp"

#include "build/requirements.hpp"
#include "build/toolkit_fetch.hpp"
#include "ci/check.hpp"
#include "dist/installer.hpp"
#include "manifest/monorepo.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/resources.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

void run_shown(os::Command command) {
  command.show_output = true;
  log::info(display_command(command.argv));
  if (const os::Outcome outcome = os::run(command); !outcome.succeeded()) {
    throw Error("{}`{}` {}", outcome.err, display_command(command.argv), outcome.describe());
  }
}

/// Runs one of the manifest's commands, if it has it, from the project's root.
void run_own(const Manifest& project, const Strings& argv, const std::string& python, int major,
             os::Variables environment = {}) {
  environment["ORCHESTRATE_CUDA"] = std::to_string(major);
  environment["ORCHESTRATE_PLATFORM"] = project.platform.name();
  if (!argv.empty()) {
    run_shown({.argv = with_interpreter(argv, {python}), .directory = project.root, .environment = environment});
  }
}

void pip_install(const std::string& python, const Strings& options, const Strings& requirements) {
  install_packages({.python = python, .options = options, .requirements = requirements, .announce = true});
}

/// What the projects need at run time, apart from each other.
Strings outside_requirements(const std::vector<Manifest>& projects, int major) {
  Strings own_names;
  for (const auto& project : projects) {
    own_names.push_back(name_in_requirement(project.metadata("name").text));
  }
  Strings requirements;
  for (const auto& project : projects) {
    std::vector<Node> dependencies = project.metadata("dependencies").children;
    std::ranges::copy(project.packaging.at(major).dependencies, std::back_inserter(dependencies));
    for (const auto& requirement : dependencies) {
      if (!contains(own_names, name_in_requirement(requirement.string()))) {
        requirements.push_back(requirement.text);
      }
    }
  }
  return requirements;
}

/// The missing libraries where those are enough, and otherwise a whole toolkit.
std::vector<InstallRequest> installs_for(Observer& observer, const std::vector<Manifest>& projects, int major,
                                         const Strings& named, const Python& python) {
  std::vector<InstallRequest> requests;
  for (const Completion& completion : completions_to_install(observer, projects, major, named, python)) {
    requests.push_back(completion.request);
  }
  if (requests.empty()) {
    requests.push_back(toolkit_to_install(observer, projects, major));
  }
  return requests;
}

void set_up_line(const BuildOptions& options, int major) {
  Observer before;
  const std::vector<Manifest> projects = load_for_features(before, options.root, options.platform, options.features);
  const Python python = probe_python(before, options.python);
  // Another platform's wheel is not tested here.
  Strings requirements = options.platform.is_native() ? outside_requirements(projects, major) : Strings();
  for (const auto& project : projects) {
    append(requirements, project.automation.at(major).requirements);
  }
  pip_install(python.executable, {}, requirements);
  // `prepare` may write sources, so it goes before anything that looks at them.
  for (const auto& project : projects) {
    run_own(project, project.automation.at(major).prepare_command, python.executable, major);
  }
  Observer observer;
  pip_install(python.executable, {}, python_build_requirements(observer, projects, major, python));
  observer.restart();
  if (options.names_platform) {
    fetch_what_is_missing(options, major);
  } else if (lacks_toolkit(observer, projects, major, options.toolkits, python)) {
    for (InstallRequest& request : installs_for(observer, projects, major, options.toolkits, python)) {
      request.python = python.executable;
      install_toolkit(observer, request);
    }
  }
}

/// `command` is the value of `key` in the project's `ci` table.
void test_build(BuildOptions options, const Manifest& project, int major, const char* key, const Strings& command) {
  if (command.empty()) {
    log::warning(fmt::format("nothing was tested for CUDA {}: [tool.orchestrate.ci] has no `{}`", major, key));
    return;
  }
  options.cuda = {std::to_string(major)};
  Trace trace;
  const Built built = build_project(options, trace).front();
  run_shown(command_using(built, project, project.root, command));
}

/// The names of a line's wheels, the project's own last, and all that testing it needs.
std::pair<Strings, Strings> wheels_and_requirements(const std::vector<Manifest>& projects, int major) {
  Strings names;
  Strings requirements = projects.back().automation.at(major).requirements;
  for (const auto& project : projects) {
    names.push_back(fmt::format("{}-cu{}", project.metadata("name").text, major));
    requirements.push_back(fmt::format("{}[cu{}]", names.back(), major));
  }
  return {names, requirements};
}

void export_wheel_test(const BuildOptions& options, int major, const fs::path& folder) {
  if (folder.empty()) {
    throw UsageError("export-test needs a folder to write to; name one with --output");
  }
  Observer observer;
  const std::vector<Manifest> projects = load_for_features(observer, options.root, options.platform, options.features);
  const auto [names, requirements] = wheels_and_requirements(projects, major);
  const nlohmann::json request = {{"names", names},
                                  {"requirements", requirements},
                                  {"test", projects.back().automation.at(major).test_command},
                                  {"imports", request_to_import_installed(projects.back(), major, names.back())}};
  os::write_file(folder / "request.json", request.dump(1) + "\n");
  for (const std::string script : {"wheel_test.py", "imports.py"}) {
    os::write_file(folder / script, resources().at("orchestrator/ci/" + script));
  }
}

void test_wheel(const BuildOptions& options, int major, const fs::path& folder) {
  if (!options.platform.is_native()) {
    throw UsageError("a wheel for {} is tested on that platform, by the script that `ci run export-test` writes",
                     options.platform.name());
  }
  Observer observer;
  const std::vector<Manifest> projects = load_for_features(observer, options.root, options.platform, options.features);
  const std::string python = probe_python(observer, options.python).executable;
  const Automation& automation = projects.back().automation.at(major);
  const auto [names, requirements] = wheels_and_requirements(projects, major);
  // First the very files, so that no index can answer for them; then what they need.
  pip_install(python, {"--no-index", "--no-deps", "--force-reinstall", "--find-links", fs::absolute(folder)}, names);
  pip_install(python, {}, requirements);

  Strings problems;
  for (const auto& problem : import_installed(projects.back(), major, python, names.back()).problems) {
    problems.push_back(problem.module + ": " + problem.text);
  }
  if (!problems.empty()) {
    throw Error("the wheel of {} is broken:\n  {}", names.back(), join(problems, "\n  "));
  }
  // With the project's folder on the path, its sources would be imported in place of the wheel.
  run_own(projects.back(), automation.test_command, python, major, {{"PYTHONSAFEPATH", "1"}});
}

} // namespace

void run_workflow_step(const BuildOptions& options, WorkflowStep step, const fs::path& wheels_folder,
                       const fs::path& output) {
  Observer observer;
  const Manifest project = load_manifest(observer, options.root, options.platform);
  for (const int major : majors_on(options.platform, chosen_majors(options.cuda, project.majors, observer))) {
    const Automation& automation = project.automation.at(major);
    switch (step) {
    case WorkflowStep::setup: set_up_line(options, major); break;
    case WorkflowStep::test: test_build(options, project, major, "test", automation.test_command); break;
    case WorkflowStep::gpu_test: test_build(options, project, major, "gpu-test", automation.gpu_test_command); break;
    case WorkflowStep::export_test: export_wheel_test(options, major, output); break;
    case WorkflowStep::wheel_test:
      test_wheel(options, major, wheels_folder.empty() ? options.root / "dist" : wheels_folder);
      break;
    }
  }
}

} // namespace orchestrate
