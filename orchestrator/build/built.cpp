// Gives other programs the use of a finished build.

#include "build/built.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "rules/source_tree.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/resources.hpp"

namespace orchestrate {
namespace {

/// The folder that, once on PYTHONPATH, makes pytest load dist/scripts/importer/pytest_plugin.py.
fs::path provide_pytest_plugin(const fs::path& project) {
  std::map<std::string, std::string_view> files = {
      {"orchestrate_run-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: orchestrate-run\nVersion: 1\n"},
      {"orchestrate_run-1.dist-info/entry_points.txt",
       "[pytest11]\norchestrate_run = _orchestrate_run.pytest_plugin\n"}};
  for (const std::string name : {"__init__.py", "finder.py", "pytest_plugin.py", "resources.py"}) {
    files["_orchestrate_run/" + name] = resources().at("orchestrator/dist/scripts/importer/" + name);
  }
  return BuildDirectory(project).provide_folder(files);
}

bool is_python(const std::string& program) { return program == "python" || program == "python3"; }

os::Variables environment_for(const Built& built, const Manifest& manifest, const fs::path& folder,
                              const std::string& packages_folder) {
  const char* const separator = built.platform.is_windows() ? ";" : ":";
  const auto as_list = [&](Strings folders) {
    for (auto& each : folders) {
      each = path_as_seen_on(built.platform, each);
    }
    return join(folders, separator);
  };
  Strings path = built.sites();
  for (const auto& site : path) {
    if (site.find(separator) != std::string::npos) {
      throw Error("{} has a '{}', which PYTHONPATH cannot hold; rename that folder, or use `orchestrate develop`", site,
                  separator);
    }
  }
  // The second tells an editable install and the pytest plugin which builds are meant.
  os::Variables environment = {{"ORCHESTRATE_CUDA", std::to_string(built.major)},
                               {"ORCHESTRATE_PLATFORM", built.platform.name()},
                               {"ORCHESTRATE_RUN_SITES", as_list(path)}};
  Observer observer;
  const std::vector<OwnPackage> packages = own_packages(observer, manifest, built.major);
  // Python puts the working folder first, where the bare sources would hide the build.
  if (std::ranges::count(packages, ".", &OwnPackage::folder) > 0 && folder == manifest.root) {
    environment["PYTHONSAFEPATH"] = "1";
    path.push_back(manifest.root);
  }
  if (!packages.empty()) {
    try {
      path.push_back(provide_pytest_plugin(manifest.root));
    } catch (const Error& error) {
      // A build that is up to date can be run from a project that is read-only.
      log::detail(fmt::format("pytest will not find tests inside the package: {}", error.what()));
    }
  }
  append(path, split(os::variable("PYTHONPATH"), ":"));
  if (!packages_folder.empty()) {
    path.push_back(packages_folder);
  }
  environment["PYTHONPATH"] = as_list(path);
  return environment;
}

} // namespace

Strings Built::sites() const {
  Strings all = {site()};
  for (const auto& dependency : dependencies) {
    all.push_back(dependency + "/site");
  }
  return all;
}

bool Built::take_leases() {
  leases = {BuildDirectory::lease(folder)};
  for (const auto& dependency : dependencies) {
    leases.push_back(BuildDirectory::lease(dependency));
  }
  return !contains(leases, nullptr);
}

Interpreter interpreter_for(const Built& built) {
  if (built.platform.is_native()) {
    return {.platform = built.platform, .command = {built.python}};
  }
  Observer observer;
  return find_interpreter(observer, built.platform);
}

os::Command command_using(const Built& built, const Manifest& manifest, const fs::path& folder, Strings argv) {
  // Any other command is the user's own way to start a Python.
  const Interpreter python = is_python(argv[0]) ? interpreter_for(built) : Interpreter{.platform = built.platform};
  os::Command command = {.argv = with_interpreter(std::move(argv), python.command),
                         .directory = folder,
                         .environment = environment_for(built, manifest, folder, python.packages)};
  command.environment.insert(python.environment.begin(), python.environment.end());
  return command;
}

Strings with_interpreter(Strings argv, const Strings& python) {
  if (is_python(argv[0])) {
    argv.insert(argv.erase(argv.begin()), python.begin(), python.end());
  }
  return argv;
}

} // namespace orchestrate
