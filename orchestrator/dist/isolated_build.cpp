// Answers the backend's get_requires_for_build_wheel.

#include "dist/isolated_build.hpp"

#include "build/requirements.hpp"
#include "manifest/monorepo.hpp"
#include "toolchain/package_selection.hpp"

namespace orchestrate {
namespace {

/// torch pins NVIDIA's wheels to its own release, which need not be that of a toolkit to complete.
bool requires_torch(const Strings& requirements) {
  return std::ranges::any_of(requirements, [](const auto& each) { return name_in_requirement(each) == "torch"; });
}

/// The wheels that give the projects a toolkit: as few as will do. Nothing if wheels cannot.
Strings wheels_for_toolkit(Observer& observer, const std::vector<Manifest>& projects, int major,
                           const BuildOptions& options, const Python& python) {
  const std::vector<Completion> completions =
      completions_to_install(observer, projects, major, options.toolkits, python);
  const bool is_named = names_toolkit(observer, {.line = {.major = major}, .named = options.toolkits});
  if (completions.size() == 1 &&
      (is_named || !requires_torch(python_build_requirements(observer, projects, major, python)))) {
    return pinned_requirements(pip_requirements(completions[0].request), completions[0].request.line);
  }
  const InstallRequest whole = toolkit_to_install(observer, projects, major);
  // CUDA 12's wheels have no nvcc.
  if (is_named || (whole.with_nvcc && major == 12)) {
    return {};
  }
  return pinned_requirements(pip_requirements(whole), whole.line);
}

} // namespace

Strings build_requirements(const BuildOptions& options) {
  Observer observer;
  const std::vector<Manifest> projects = load_for_features(observer, options.root, options.platform, options.features);
  const Python python = probe_python(observer, options.python);
  Strings requirements;
  Strings toolkit_wheels;
  for (const int major : majors_to_build(observer, projects, options.cuda, python)) {
    for (const auto& requirement : python_build_requirements(observer, projects, major, python)) {
      append_unique(requirements, requirement);
    }
    if (!lacks_toolkit(observer, projects, major, options.toolkits, python)) {
      continue;
    }
    const Strings wheels = wheels_for_toolkit(observer, projects, major, options, python);
    // One environment can hold NVIDIA's wheels of only one major.
    if (wheels.empty() || !toolkit_wheels.empty()) {
      require_toolkits(observer, projects, major, options.toolkits, python);
    }
    toolkit_wheels = wheels;
  }
  append(requirements, toolkit_wheels);
  return requirements;
}

} // namespace orchestrate
