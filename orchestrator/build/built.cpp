// Gives other programs the use of a finished build.

#include "build/built.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "rules/source_tree.hpp"

namespace orchestrate {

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

} // namespace orchestrate
