// Builds each line of a project, imports its modules, and comes back to the first line.

#include "ci/check.hpp"

#include "build/build_directory.hpp"
#include "dist/json_for_python.hpp"
#include "engine/store.hpp"
#include "rules/runtime_need.hpp"
#include "support/error.hpp"
#include "support/resources.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

Strings compiled_modules(const Manifest& manifest, int major) {
  Observer observer;
  const std::vector<Target> targets = find_targets(observer, manifest, major);
  Strings names;
  if (const auto runtime = runtime_name(observer, manifest, major, targets)) {
    names.push_back(manifest.package + "._internal." + *runtime);
  }
  for (const auto& recipe : manifest.libraries.at(major)) {
    for (const char* layer : {".", ".cy", "._internal."}) {
      names.push_back(manifest.package + layer + recipe.name);
    }
  }
  for (const Target& target : targets) {
    if (target.settings->is_module()) {
      names.push_back(target.name);
    }
  }
  return names;
}

/// `request` says where the modules are; see imports.py. `path` goes before PYTHONPATH.
json whole_request(const Manifest& manifest, int major, json request, const Strings& path) {
  request.update({{"cuda", major},
                  {"path", path},
                  {"skip", manifest.automation.at(major).unchecked_modules},
                  {"expected", compiled_modules(manifest, major)}});
  return request;
}

Imports import_modules(const std::string& python, json request, os::Variables environment = {}) {
  const int major = request["cuda"];
  request["program"] = os::own_executable().string();
  Store store;
  const fs::path script = store.make_folder() / "imports.py";
  os::write_file(script, resources().at("orchestrator/ci/imports.py"));
  environment["ORCHESTRATE_CUDA"] = std::to_string(major);
  // An editable install of the same project must stand aside.
  environment["ORCHESTRATE_IN_BUILD"] = "1";
  const os::Outcome outcome =
      os::run({.argv = {python, "-B", "-P", script, json_for_python(request)}, .environment = environment});
  if (!outcome.succeeded()) {
    throw Error("importing the modules {}:\n{}", outcome.describe(), trim(outcome.err));
  }
  // The answer is the last line, since an interpreter's start-up files may print too.
  const json answer = json::parse(split(outcome.out, "\n").back());
  Imports imports = {.modules = answer["modules"]};
  for (const auto& problem : answer["problems"].items()) {
    imports.problems.push_back({.major = major, .module = problem.key(), .text = problem.value()});
  }
  return imports;
}

void confirm_imports(const Built& built, const Manifest& manifest, Checked& checked) {
  json request = whole_request(manifest, built.major, {{"site", built.site().string()}}, built.sites());
  const Interpreter interpreter = interpreter_for(built);
  if (!built.platform.is_native()) {
    request["interpreter"] = interpreter.command;
  }
  if (!interpreter.packages.empty()) {
    request["path"].push_back(interpreter.packages);
  }
  const Imports imports = import_modules(built.python, std::move(request), interpreter.environment);
  checked.modules[built.major] = imports.modules;
  checked.problems.insert(checked.problems.end(), imports.problems.begin(), imports.problems.end());
}

void confirm_stamp(const Manifest& manifest, int major, Checked& checked) {
  if (const std::string stamp = BuildDirectory(manifest.root).stamp();
      manifest.platform.is_native() && stamp != std::to_string(major)) {
    checked.problems.push_back(
        {.major = major, .text = fmt::format("build/.build-cuda-major says '{}' after this build", stamp)});
  }
}

void confirm_nothing_changed(const Built& first, const Built& again, Checked& checked) {
  std::map<std::string, Strings> rerun;
  for (const ExecutedAction& action : again.executed) {
    rerun[action.module].push_back(action.label);
  }
  for (const auto& [module, labels] : rerun) {
    checked.problems.push_back(
        {.major = first.major, .module = module, .text = "coming back to this line rebuilt it: " + join(labels, ", ")});
  }
  if (rerun.empty() && again.key != first.key) {
    checked.problems.push_back(
        {.major = first.major,
         .text = fmt::format("coming back to this line gave the build {}, not {}", again.key, first.key)});
  }
}

} // namespace

Imports import_installed(const Manifest& manifest, int major, const std::string& python,
                         const std::string& distribution) {
  return import_modules(python, request_to_import_installed(manifest, major, distribution));
}

json request_to_import_installed(const Manifest& manifest, int major, const std::string& distribution) {
  return whole_request(manifest, major, {{"distribution", distribution}}, {});
}

std::vector<ProjectToCheck> projects_to_check(const Monorepo& monorepo, const std::vector<int>& chosen) {
  const bool top_lists_projects = !monorepo.top.projects.empty();
  std::vector<ProjectToCheck> projects;
  for (const auto& project : monorepo.projects) {
    // Inside one project, its dependencies are built for it but have checks of their own.
    if (!top_lists_projects && project.root != monorepo.top.root) {
      continue;
    }
    std::vector<int> majors = project.majors;
    std::erase_if(majors,
                  [&](int major) { return !contains(chosen, major) || major < project.platform.oldest_major(); });
    if (!majors.empty()) {
      projects.push_back({.manifest = &project, .majors = majors});
    }
  }
  return projects;
}

Checked check_project(BuildOptions options, const Manifest& project, const std::vector<int>& majors) {
  options.root = project.root;
  Observer observer;
  Manifest manifest = project;
  manifest.select_features(options.features, observer);
  const Platform platform = project.platform;
  Checked checked = {.was_imported = can_be_emulated(platform) ||
                                     !observer.variable(platform.own_variable("ORCHESTRATE_PYTHON").c_str()).empty()};
  const auto build_line = [&](int major) {
    options.cuda = {std::to_string(major)};
    Trace trace;
    checked.builds.push_back(build_project(options, trace).front());
  };
  for (const int major : majors) {
    build_line(major);
    if (checked.was_imported) {
      confirm_imports(checked.builds.back(), manifest, checked);
    } else {
      checked.modules[major] = {};
    }
    confirm_stamp(manifest, major, checked);
  }
  build_line(majors.front());
  confirm_nothing_changed(checked.builds.front(), checked.builds.back(), checked);
  confirm_stamp(manifest, majors.front(), checked);
  return checked;
}

} // namespace orchestrate
