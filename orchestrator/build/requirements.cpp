// Derives from manifests what the toolkit and the Python environment must have.

#include "build/requirements.hpp"

#include "build/options.hpp"
#include "rules/framework_use.hpp"
#include "rules/source_includes.hpp"
#include "rules/targets.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "toolchain/cross_compiler.hpp"
#include "toolchain/package_selection.hpp"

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

bool has_packages(const Recipe& recipe) { return !recipe.conda_packages.empty() || !recipe.pip_packages.empty(); }

ToolkitRequest toolkit_needs(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                             const Python& python) {
  ToolkitRequest request = {.line = manifest.line(major),
                            .headers = needed_toolkit_headers(observer, manifest, major),
                            .named = named,
                            .python_path = python.path,
                            .needs_nvcc = needs_nvcc(observer, manifest, major) && manifest.platform.is_native(),
                            .platform = manifest.platform};
  for (const Recipe& recipe : manifest.libraries.at(major)) {
    for (const auto& header : has_packages(recipe) ? recipe.toolkit_headers : Strings()) {
      request.fetchable_since.emplace(header, first_packaged_minor(recipe, major));
    }
  }
  return request;
}

bool finds_toolkit(Observer& observer, const ToolkitRequest& request) {
  try {
    find_toolkit(observer, request);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Adds the libraries that hold a shortfall's headers to the completion for its release.
void add_shortfall(std::vector<Completion>& completions, const Shortfall& shortfall, const Manifest& manifest) {
  const Toolkit& toolkit = shortfall.toolkit;
  auto completion = std::ranges::find(completions, toolkit.minor, [](const auto& each) { return each.toolkit.minor; });
  if (completion == completions.end()) {
    const Line release = {.major = toolkit.major, .least_minor = toolkit.minor, .most_minor = toolkit.minor};
    completion = completions.insert(
        completion,
        {.toolkit = toolkit, .request = {.line = release, .completes = true, .platform = manifest.platform}});
  }
  const auto is_missing = [&](const std::string& header) { return contains(shortfall.headers, header); };
  for (const Recipe& recipe : manifest.libraries.at(toolkit.major)) {
    if (has_packages(recipe) && std::ranges::any_of(recipe.toolkit_headers, is_missing)) {
      completion->request.libraries.push_back(recipe);
    }
  }
}

/// What is built against must be what the project then runs with, so the project's own words go before ours.
Strings requirements_for_framework(const Manifest& manifest, const std::string& name, int major) {
  std::vector<Node> stated = manifest.metadata("dependencies").children;
  for (const auto* more : {&manifest.packaging.at(major).dependencies, &manifest.packaging.at(major).build_requires}) {
    stated.insert(stated.end(), more->begin(), more->end());
  }
  Strings requirements;
  for (const Node& requirement : stated) {
    if (name_in_requirement(requirement.text) == name && requirement.text != name) {
      requirements.push_back(requirement.text);
    }
  }
  return requirements.empty() ? Strings{read_framework(name, major).requirement} : requirements;
}

} // namespace

std::vector<int> majors_to_build(Observer& observer, const std::vector<Manifest>& projects, const Strings& cuda,
                                 const Python& python) {
  const std::vector<int>& registered = projects.back().majors;
  const Platform platform = projects.back().platform;
  if (names_majors(cuda, observer)) {
    return majors_on(platform, chosen_majors(cuda, registered, observer));
  }
  std::vector<int> chosen = {majors_on(platform, registered).front()};
  for (const Manifest& project : projects) {
    for (const InstalledFramework& framework : cuda_frameworks(observer, python, project, chosen.front())) {
      if (contains(registered, framework.cuda_major)) {
        return {framework.cuda_major};
      }
    }
  }
  return chosen;
}

Strings python_build_requirements(Observer& observer, const std::vector<Manifest>& projects, int major,
                                  const Python& python) {
  Strings requirements;
  for (const auto& manifest : projects) {
    for (const Node& requirement : manifest.packaging.at(major).build_requires) {
      append_unique(requirements, requirement.text);
    }
    for (const auto& name : frameworks_of(manifest, major)) {
      if (!find_framework(observer, python, name, major)) {
        for (const auto& requirement : requirements_for_framework(manifest, name, major)) {
          append_unique(requirements, requirement);
        }
      }
    }
    for (const Target& target : find_targets(observer, manifest, major)) {
      if (target.has_source(SourceKind::cython)) {
        append_unique(requirements, "cython>=3");
      }
      if (may_need_pybind11(observer, manifest, target)) {
        append_unique(requirements, read_framework("pybind11", major).requirement);
      }
    }
  }
  return requirements;
}

std::string name_in_requirement(const std::string& requirement) {
  return join(split(lower(requirement.substr(0, requirement.find_first_of(" [(<>=!~;@"))), "-_."), "-");
}

InstallRequest toolkit_to_install(Observer& observer, const std::vector<Manifest>& projects, int major) {
  InstallRequest request = {.line = {.major = major}};
  for (const auto& manifest : projects) {
    request.platform = manifest.platform;
    // A build names those that do not, unless a feature leaves them out.
    std::ranges::copy_if(manifest.libraries.at(major), std::back_inserter(request.libraries),
                         [&](const Recipe& recipe) { return recipe.exists_for(manifest.platform); });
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
  require_frameworks_of_major(observer, python, manifest, major);
  for (const Recipe& recipe : manifest.libraries.at(major)) {
    recipe.require_platform(manifest.platform);
  }
  return toolkit_needs(observer, manifest, major, named, python);
}

ToolkitRequest request_for_nvcc(Observer& observer, const Line& line, const Strings& named, const Python& python) {
  ToolkitRequest request = {.line = line, .named = named, .python_path = python.path, .needs_nvcc = true};
  std::erase_if(request.named, [&](const std::string& root) {
    const auto has_nvcc = [](const Toolkit& toolkit) { return !toolkit.nvcc.empty(); };
    return std::ranges::none_of(inspect_toolkit_root(observer, fs::absolute(root)), has_nvcc);
  });
  return request;
}

LineToolkits find_line_toolkits(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                                const Python& python) {
  ToolkitRequest request = toolkit_request(observer, manifest, major, named, python);
  if (manifest.platform.is_native() || !needs_nvcc(observer, manifest, major)) {
    return {.toolkit = find_toolkit(observer, request)};
  }
  Toolkit own = find_toolkit(observer, request_for_nvcc(observer, request.line, named, python));
  // Host code is compiled with the platform's headers, and linked to its CUDA runtime. Both must suit nvcc.
  if (has_host_sources(observer, manifest, major, SourceKind::cuda)) {
    request.line.least_minor = request.line.most_minor = own.minor;
  }
  return {.toolkit = find_toolkit(observer, request), .with_nvcc = std::move(own)};
}

bool needs_cxx_library(Observer& observer, const Manifest& manifest, int major) {
  const auto has = [&](SourceKind kind) { return has_host_sources(observer, manifest, major, kind); };
  // The module of such a library catches its exceptions.
  const auto is_built_here = [](const Recipe& recipe) { return recipe.target != nullptr; };
  return has(SourceKind::cxx) || has(SourceKind::cython) ||
         std::ranges::any_of(manifest.libraries.at(major), is_built_here);
}

CompilerPreference compiler_preference(Observer& observer, const std::vector<Manifest>& projects,
                                       const std::vector<int>& majors) {
  for (const Manifest& project : projects) {
    const auto has_host_code = [&](int major) {
      return contains(project.majors, major) && has_host_sources(observer, project, major, SourceKind::cuda);
    };
    // The rules refuse such sources for Windows.
    if (!project.platform.is_native() && !project.platform.is_windows() && std::ranges::any_of(majors, has_host_code)) {
      return CompilerPreference::for_nvcc;
    }
  }
  return CompilerPreference::usual;
}

bool can_build_portably(Observer& observer, const std::vector<Manifest>& projects, const std::vector<int>& majors) {
  const Platform platform = projects.back().platform;
  std::string obstacle;
  if (!find_cross_compiler(observer, platform)) {
    obstacle = command_that_installs(platform, majors.front()) + " fetches one that needs only glibc 2.28";
  }
  for (const Manifest& project : projects) {
    for (const int major : majors) {
      if (has_host_sources(observer, project, major, SourceKind::cuda)) {
        obstacle = "nvcc does not support the fetched one's C++ library";
      }
      for (const auto& name : frameworks_of(project, major)) {
        if (!read_framework(name, major).library_dir.empty()) {
          obstacle = fmt::format("the fetched one's C++ library is not {}'s", name);
        }
      }
    }
  }
  if (!obstacle.empty() && observer.variable("CXX").empty()) {
    log::warning(
        "this machine's compiler builds the wheel, which may then need as new a C library as this machine has; " +
        obstacle);
  }
  return obstacle.empty();
}

std::vector<Completion> completions_to_install(Observer& observer, const std::vector<Manifest>& projects, int major,
                                               const Strings& named, const Python& python,
                                               const std::optional<Line>& line) {
  std::vector<Completion> completions;
  for (const Manifest& manifest : projects) {
    ToolkitRequest wanted = toolkit_needs(observer, manifest, major, named, python);
    wanted.line = line.value_or(wanted.line);
    if (const auto shortfall = find_shortfall(observer, wanted)) {
      add_shortfall(completions, *shortfall, manifest);
    } else if (!finds_toolkit(observer, wanted)) {
      return {};
    }
  }
  return completions;
}

void require_toolkits(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                      const Python& python) {
  for (const Manifest& manifest : projects) {
    find_line_toolkits(observer, manifest, major, named, python);
  }
}

bool lacks_toolkit(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                   const Python& python) {
  bool lacks = false;
  for (const Manifest& manifest : projects) {
    const ToolkitRequest wanted = toolkit_request(observer, manifest, major, named, python);
    try {
      find_toolkit(observer, wanted);
    } catch (const Error&) {
      if (names_toolkit(observer, wanted) && !find_shortfall(observer, wanted)) {
        throw;
      }
      lacks = true;
    }
  }
  return lacks;
}

} // namespace orchestrate
