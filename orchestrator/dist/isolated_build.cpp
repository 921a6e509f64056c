// Answers the backend's get_requires_for_build_wheel.

#include "dist/isolated_build.hpp"

#include "build/requirements.hpp"
#include "manifest/monorepo.hpp"

namespace orchestrate {

Strings build_requirements(const BuildOptions& options) {
  Observer observer;
  const std::vector<Manifest> projects = load_for_features(observer, options.root, options.features);
  const Python python = probe_python(observer, options.python);
  Strings requirements;
  Strings toolkit_wheels;
  for (const int major : majors_to_build(observer, projects, options.cuda, python)) {
    for (const auto& requirement : python_build_requirements(observer, projects, major, python)) {
      append_unique(requirements, requirement);
    }
    const InstallRequest wanted = toolkit_to_install(observer, projects, major);
    // One environment can hold NVIDIA's wheels of only one major, and CUDA 12's have no nvcc.
    const bool wheels_lack_nvcc = wanted.with_nvcc && major == 12;
    if (!toolkit_wheels.empty() || wheels_lack_nvcc) {
      require_toolkits(observer, projects, major, options.toolkits, python);
    } else if (lacks_toolkit(observer, projects, major, options.toolkits, python)) {
      toolkit_wheels = pinned_requirements(pip_requirements(wanted), wanted.line);
    }
  }
  append(requirements, toolkit_wheels);
  return requirements;
}

} // namespace orchestrate
