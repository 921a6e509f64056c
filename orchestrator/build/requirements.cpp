// Derives from manifests what the toolkit and the Python environment must have.

#include "build/requirements.hpp"

#include "rules/modules.hpp"
#include "rules/pybind11_use.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

/// The recipes' `toolkit-headers`, less those that the project has a copy of.
Strings needed_toolkit_headers(Observer& observer, const Manifest& manifest, int major) {
  Strings headers;
  for (const Recipe& recipe : manifest.libraries.at(major)) {
    for (const auto& header : recipe.toolkit_headers) {
      const auto has_copy = [&](const std::string& folder) {
        return observer.is_file(manifest.root / folder / header);
      };
      if (std::none_of(recipe.include_dirs.begin(), recipe.include_dirs.end(), has_copy)) {
        append_unique(headers, header);
      }
    }
  }
  return headers;
}

} // namespace

Strings python_build_requirements(Observer& observer, const std::vector<Manifest>& projects, int major) {
  Strings requirements;
  for (const auto& manifest : projects) {
    for (const Module& module : find_modules(observer, manifest, major)) {
      if (module.has_source(SourceKind::cython)) {
        append_unique(requirements, "cython>=3");
      }
      if (may_need_pybind11(observer, manifest, module)) {
        append_unique(requirements, "pybind11>=3,<4");
      }
    }
  }
  return requirements;
}

InstallRequest toolkit_to_install(Observer& observer, const std::vector<Manifest>& projects, int major) {
  InstallRequest request = {.line = {.major = major}};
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

ToolkitRequest toolkit_request(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                               const Python& python) {
  return {.line = manifest.line(major),
          .headers = needed_toolkit_headers(observer, manifest, major),
          .named = named,
          .python_path = python.path,
          .needs_nvcc = needs_nvcc(observer, manifest, major)};
}

void require_toolkits(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                      const Python& python) {
  for (const Manifest& manifest : projects) {
    find_toolkit(observer, toolkit_request(observer, manifest, major, named, python));
  }
}

bool lacks_toolkit(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                   const Python& python) {
  for (const Manifest& manifest : projects) {
    const ToolkitRequest wanted = toolkit_request(observer, manifest, major, named, python);
    try {
      find_toolkit(observer, wanted);
    } catch (const Error&) {
      if (names_toolkit(observer, wanted)) {
        throw;
      }
      return true;
    }
  }
  return false;
}

} // namespace orchestrate
