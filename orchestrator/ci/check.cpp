#include "ci/check.hpp"

#include "build/build_directory.hpp"
#include "rules/modules.hpp"
#include "support/error.hpp"
#include "support/resources.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

Strings compiled_modules(const Manifest& manifest, int major) {
  Strings names = {manifest.package + "._internal.utils"};
  for (const auto& recipe : manifest.libraries.at(major)) {
    for (const char* layer : {".", ".cy", "._internal."}) {
      names.push_back(manifest.package + layer + recipe.name);
    }
  }
  Observer observer;
  for (const Module& module : find_modules(observer, manifest, major)) {
    names.push_back(module.name);
  }
  return names;
}

/// `request` says where the modules are; see imports.py.
Imports import_modules(const Manifest& manifest, int major, const std::string& python, json request, Strings path) {
  request.update({{"program", os::own_executable().string()},
                  {"cuda", major},
                  {"skip", manifest.automation.at(major).unchecked_modules},
                  {"expected", compiled_modules(manifest, major)}});
  append(path, split(os::variable("PYTHONPATH"), ":"));
  // An editable install of the same project must stand aside.
  const os::Outcome outcome = os::run(
      {{python, "-B", "-P", "-c", std::string(resources().at("orchestrator/ci/imports.py")), request.dump()},
       {},
       {{"PYTHONPATH", join(path, ":")}, {"ORCHESTRATE_CUDA", std::to_string(major)}, {"ORCHESTRATE_IN_BUILD", "1"}}});
  if (!outcome.succeeded()) {
    throw Error("importing the modules {}:\n{}", outcome.describe(), trim(outcome.err));
  }
  const json answer = json::parse(split(outcome.out, "\n").back());
  Imports imports = {answer["modules"], {}};
  for (const auto& problem : answer["problems"].items()) {
    imports.problems.push_back({major, problem.key(), problem.value()});
  }
  return imports;
}

/// An action's label is a verb, and then what it works on.
std::string module_of(const std::string& label, const Manifest& manifest, const Strings& modules) {
  const std::string subject = split(label, " ").at(1);
  const std::string generated = manifest.package + "." + replace_all(subject, "/", ".");
  return contains(modules, subject)       ? subject
         : contains(modules, generated)   ? generated
         : subject.starts_with("runtime") ? manifest.package + "._internal.utils"
                                          : "";
}

void confirm_nothing_changed(const Built& first, const Built& again, const Manifest& manifest, Checked& checked) {
  std::map<std::string, Strings> rerun;
  for (const auto& label : again.executed) {
    rerun[module_of(label, manifest, checked.modules[first.major])].push_back(label);
  }
  for (const auto& [module, labels] : rerun) {
    checked.problems.push_back({first.major, module, "coming back to this line rebuilt it: " + join(labels, ", ")});
  }
  if (rerun.empty() && again.key != first.key) {
    checked.problems.push_back(
        {first.major, "", fmt::format("coming back to this line gave the build {}, not {}", again.key, first.key)});
  }
}

} // namespace

Imports import_installed(const Manifest& manifest, int major, const std::string& python,
                         const std::string& distribution) {
  return import_modules(manifest, major, python, {{"distribution", distribution}}, {});
}

Checked check_project(BuildOptions options, const Manifest& manifest, const std::vector<int>& majors) {
  options.root = manifest.root;
  Checked checked;
  for (size_t step = 0; step <= majors.size(); ++step) {
    const int major = majors[step % majors.size()];
    options.cuda = {std::to_string(major)};
    Trace trace;
    const Built& built = checked.builds.emplace_back(build_project(options, trace).front());
    if (step < majors.size()) {
      const auto leases = built.take_leases();
      Imports imports = import_modules(manifest, major, built.python, {{"site", built.site()}}, built.sites());
      checked.modules[major] = std::move(imports.modules);
      std::ranges::move(imports.problems, std::back_inserter(checked.problems));
    } else {
      confirm_nothing_changed(checked.builds.front(), built, manifest, checked);
    }
    if (const std::string stamp = BuildDirectory(manifest.root).stamp(); stamp != options.cuda[0]) {
      checked.problems.push_back({major, "", fmt::format("build/.build-cuda-major says '{}' after this build", stamp)});
    }
  }
  return checked;
}

} // namespace orchestrate
