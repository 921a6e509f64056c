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

os::Variables environment_for(const Built& built, const Manifest& manifest, const fs::path& folder) {
  Strings path = built.sites();
  for (const auto& site : path) {
    if (site.find(':') != std::string::npos) {
      throw Error("{} has a ':', which PYTHONPATH cannot hold; rename that folder, or use `orchestrate develop`", site);
    }
  }
  // The second tells an editable install and the pytest plugin which builds are meant.
  os::Variables environment = {{"ORCHESTRATE_CUDA", std::to_string(built.major)},
                               {"ORCHESTRATE_RUN_SITES", join(path, ":")}};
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
  environment["PYTHONPATH"] = join(path, ":");
  return environment;
}

Strings with_interpreter(Strings argv, const std::string& python) {
  if (argv[0] == "python" || argv[0] == "python3") {
    argv[0] = python;
  }
  return argv;
}

} // namespace orchestrate
