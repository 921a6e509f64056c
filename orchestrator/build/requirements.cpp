#include "build/requirements.hpp"

#include "manifest/monorepo.hpp"
#include "rules/modules.hpp"
#include "support/error.hpp"

namespace orchestrate {

Strings python_build_requirements(Observer& observer, const std::vector<Manifest>& projects, int major) {
  Strings requirements;
  for (const auto& manifest : projects) {
    for (const Module& module : find_modules(observer, manifest, major)) {
      if (module.has_source(".pyx")) {
        append_unique(requirements, "cython>=3");
      }
      if (std::ranges::any_of(module.sources,
                              [&](const auto& source) { return mentions_pybind11(observer, manifest, source); })) {
        append_unique(requirements, "pybind11>=3,<4");
      }
    }
  }
  return requirements;
}

InstallRequest toolkit_to_install(Observer& observer, const std::vector<Manifest>& projects, int major) {
  InstallRequest request = {{major}};
  for (const auto& manifest : projects) {
    std::ranges::copy(manifest.libraries.at(major), std::back_inserter(request.libraries));
    request.with_nvcc = request.with_nvcc || needs_nvcc(observer, manifest, major);
    request.line.least_minor = std::max(request.line.least_minor, manifest.line(major).least_minor);
    request.line.most_minor = std::min(request.line.most_minor, manifest.line(major).most_minor);
  }
  if (request.line.least_minor > request.line.most_minor) {
    throw UsageError("no release of CUDA {} is allowed by every project's `cuda`; make the pins overlap", major);
  }
  return request;
}

bool lacks_toolkit(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                   const Python& python, bool can_fetch) {
  return std::ranges::any_of(projects, [&](const Manifest& manifest) {
    const ToolkitRequest wanted = toolkit_request(observer, manifest, major, named, python);
    try {
      find_toolkit(observer, wanted);
      return false;
    } catch (const Error&) {
      if (!can_fetch || names_toolkit(observer, wanted)) {
        throw;
      }
      return true;
    }
  });
}

} // namespace orchestrate
