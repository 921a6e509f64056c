// Chooses what `toolkit install` fetches, and confirms that the result is a toolkit that serves.

#include "build/toolkit_fetch.hpp"

#include "build/requirements.hpp"
#include "manifest/monorepo.hpp"
#include "rules/framework_use.hpp"
#include "rules/targets.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "toolchain/completion.hpp"
#include "toolchain/cross_compiler.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/target_python.hpp"

#include <utility>

namespace orchestrate {
namespace {

Line ordered_line(const ToolkitOrder& order) {
  const auto line = parse_line(order.version);
  if (!line) {
    throw UsageError("'{}' is not a CUDA major from 12 on, a release such as 12.4, or a range of releases",
                     order.version);
  }
  return *line;
}

/// The project around `folder` and its dependencies, if it has that major.
std::vector<Manifest> projects_to_serve(Observer& observer, const fs::path& folder, int major, Platform platform) {
  const auto project = load_nearest_manifest(observer, folder, platform);
  return project && contains(project->majors, major) ? load_with_dependencies(observer, project->root, platform)
                                                     : std::vector<Manifest>();
}

/// Only what a project needs is added to its toolkit, so anything more takes a whole one.
bool asks_for_more(const ToolkitOrder& order, const InstallRequest& needed) {
  const auto is_needed = [&](const std::string& name) {
    return std::ranges::find(needed.libraries, name, &Recipe::name) != needed.libraries.end();
  };
  return (order.with_nvcc && !needed.with_nvcc) || !std::ranges::all_of(order.libraries, is_needed);
}

/// The requested headers that some package provides.
Strings packaged_headers(const InstallRequest& request) {
  Strings headers;
  for (const auto& library : request.libraries) {
    if (!library.conda_packages.empty() || !library.pip_packages.empty()) {
      append(headers, library.toolkit_headers);
    }
  }
  return headers;
}

void require_packaged_headers(Observer& observer, const Toolkit& toolkit, const InstallRequest& request) {
  if (const Strings missing = toolkit.lacking(observer, packaged_headers(request)); !missing.empty()) {
    throw Error("the packages for CUDA {} do not hold {}. Check the recipe's `packages`, try the other --via, or name "
                "a later release to fetch a whole toolkit.",
                request.line.text(), join(missing, ", "));
  }
}

/// Fails unless the folder then holds all that was requested.
FetchedToolkit fetch_whole(Observer& observer, const InstallRequest& request) {
  const fs::path folder = install_toolkit(observer, request);
  // An observer that saw the folder before the fetch would remember it as it was.
  Observer afresh;
  Toolkit toolkit = find_toolkit(
      afresh, {.line = request.line, .named = {folder}, .needs_nvcc = request.with_nvcc, .platform = request.platform});
  require_packaged_headers(afresh, toolkit, request);
  toolkit.origin = "orchestrate toolkit install";
  return {.folder = folder, .toolkit = std::move(toolkit)};
}

/// Fails unless the toolkit then has the libraries' headers.
FetchedToolkit fetch_additions(Observer& observer, const Completion& completion) {
  const InstallRequest& request = completion.request;
  FetchedToolkit fetched = {.folder = install_toolkit(observer, request), .toolkit = completion.toolkit};
  Observer afresh;
  complete_from_additions(afresh, fetched.toolkit, packaged_headers(request), fetched.folder, request.platform);
  require_packaged_headers(afresh, fetched.toolkit, request);
  for (const Recipe& library : request.libraries) {
    append_unique(fetched.added, library.name);
  }
  return fetched;
}

/// All that a platform needs besides its toolkit.
void fetch_for_platform(Observer& observer, const ToolkitOrder& order, const std::vector<Manifest>& projects, int major,
                        const Python& python) {
  const Platform platform = python.platform;
  if (platform.is_native() && (order.with_python || !order.packages.empty())) {
    throw UsageError(
        "--with-python and --package are for another platform than this machine's; name one with --platform");
  }
  const bool has_own_compiler = !observer.variable(platform.own_variable("CXX").c_str()).empty();
  if (compiler_preference(observer, projects, {major}) == CompilerPreference::for_nvcc) {
    // No wheel has that compiler, so say at once if it is missing.
    choose_cxx_compiler(observer, platform, CompilerPreference::for_nvcc);
  } else if (order.platform && !has_own_compiler) {
    const auto has_cxx = [&](const Manifest& project) { return needs_cxx_library(observer, project, major); };
    install_cross_compiler(platform, order.with_cxx || std::ranges::any_of(projects, has_cxx), python.executable);
  }
  Strings packages = order.packages;
  for (const Manifest& project : projects) {
    for (const auto& name : frameworks_of(project, major)) {
      require_framework_on(platform, project.title(), name, major);
      if (const Framework framework = read_framework(name, major);
          !platform.is_native() && !framework.is_source_alone()) {
        append_unique(packages, framework.requirement);
      }
    }
  }
  if (!packages.empty()) {
    install_target_packages(python, platform, packages);
  }
  if (order.with_python && can_be_emulated(platform)) {
    install_interpreter(python, platform);
  } else if (order.with_python) {
    log::warning(fmt::format("no Python is fetched for {}, since this machine cannot run it", platform.name()));
  }
}

/// A build for another platform takes nvcc from a toolkit of this machine, which is fetched if there is none.
Toolkit provide_nvcc(Observer& observer, const Line& line, const Python& python) {
  const ToolkitRequest wanted = request_for_nvcc(observer, line, {}, python);
  try {
    return find_toolkit(observer, wanted);
  } catch (const Error&) {
    if (names_toolkit(observer, wanted)) {
      throw;
    }
  }
  return fetch_whole(observer, {.line = line, .with_nvcc = true, .python = python.executable}).toolkit;
}

} // namespace

std::vector<FetchedToolkit> fetch_toolkit(const ToolkitOrder& order, const fs::path& folder,
                                          const std::string& python) {
  Observer observer;
  const Line line = ordered_line(order);
  const std::optional<Line> instead_of_pins = is_number(order.version) ? std::nullopt : std::optional(line);
  const Platform platform = order.platform.value_or(Platform::native());
  majors_on(platform, {line.major}); // Refuses one that does not exist there.
  const std::vector<Manifest> projects = projects_to_serve(observer, folder, line.major, platform);
  InstallRequest whole = toolkit_to_install(observer, projects, line.major);
  whole.platform = platform;
  const bool may_complete = !asks_for_more(order, whole);
  whole.line = instead_of_pins.value_or(whole.line);
  whole.with_nvcc = whole.with_nvcc || order.with_nvcc;
  for (const auto& name : order.libraries) {
    whole.libraries.push_back(catalogue_recipe(name, line.major, platform));
    if (!whole.libraries.back().exists_for(platform)) {
      throw UsageError("NVIDIA has no {} for {}; leave it out", name, platform.name());
    }
  }

  const Python interpreter = described_for(observer, probe_python(observer, python), platform);
  fetch_for_platform(observer, order, projects, line.major, interpreter);
  if (!platform.is_native() && std::exchange(whole.with_nvcc, false)) {
    const Toolkit own = provide_nvcc(observer, whole.line, interpreter);
    const auto has_host_code = [&](const Manifest& project) {
      return has_host_sources(observer, project, line.major, SourceKind::cuda);
    };
    if (std::ranges::any_of(projects, has_host_code)) {
      whole.line.least_minor = whole.line.most_minor = own.minor;
    }
  }
  const auto follow_order = [&](InstallRequest& request) {
    request.headers_only = order.headers_only;
    request.via = order.via;
    request.python = interpreter.executable;
  };
  std::vector<FetchedToolkit> fetched;
  if (may_complete && platform.is_native()) {
    for (Completion& completion :
         completions_to_install(observer, projects, line.major, {}, interpreter, instead_of_pins)) {
      follow_order(completion.request);
      fetched.push_back(fetch_additions(observer, completion));
    }
  }
  if (fetched.empty()) {
    follow_order(whole);
    fetched.push_back(fetch_whole(observer, whole));
  }
  return fetched;
}

void fetch_what_is_missing(const BuildOptions& options, int major) {
  Observer observer;
  const std::vector<Manifest> projects = projects_to_serve(observer, options.root, major, options.platform);
  const Python python = described_for(observer, probe_python(observer, options.python), options.platform);
  const auto links_to_libraries = [&](const Manifest& project) {
    const auto links = [](const TargetSettings& target) { return !target.linked_libraries().empty(); };
    return has_host_sources(observer, project, major, SourceKind::cuda) ||
           std::ranges::any_of(project.targets.at(major), links);
  };
  const ToolkitOrder order = {.version = std::to_string(major),
                              .headers_only = std::ranges::none_of(projects, links_to_libraries),
                              .platform = options.platform};
  try {
    require_toolkits(observer, projects, major, options.toolkits, python);
  } catch (const Error&) {
    fetch_toolkit(order, options.root, options.python);
    return;
  }
  fetch_for_platform(observer, order, projects, major, python);
}

} // namespace orchestrate
