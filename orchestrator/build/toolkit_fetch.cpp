// Chooses what `toolkit install` fetches, and confirms that the result is a toolkit that serves.

#include "build/toolkit_fetch.hpp"

#include "build/requirements.hpp"
#include "manifest/monorepo.hpp"
#include "support/error.hpp"
#include "toolchain/completion.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/python.hpp"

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
std::vector<Manifest> projects_to_serve(Observer& observer, const fs::path& folder, int major) {
  const auto project = load_nearest_manifest(observer, folder);
  return project && contains(project->majors, major) ? load_with_dependencies(observer, project->root)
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

/// Fails unless the folder then holds all that was requested.
FetchedToolkit fetch_whole(Observer& observer, const InstallRequest& request) {
  const fs::path folder = install_toolkit(observer, request);
  // An observer that saw the folder before the fetch would remember it as it was.
  Observer afresh;
  Toolkit toolkit = find_toolkit(
      afresh,
      {.line = request.line, .headers = packaged_headers(request), .named = {folder}, .needs_nvcc = request.with_nvcc});
  toolkit.origin = "orchestrate toolkit install";
  return {.folder = folder, .toolkit = std::move(toolkit)};
}

/// Fails unless the toolkit then has the libraries' headers.
FetchedToolkit fetch_additions(Observer& observer, const Completion& completion) {
  const InstallRequest& request = completion.request;
  FetchedToolkit fetched = {.folder = install_toolkit(observer, request), .toolkit = completion.toolkit};
  Observer afresh;
  const Strings headers = packaged_headers(request);
  complete_from_additions(afresh, fetched.toolkit, headers, fetched.folder, request.platform);
  if (const Strings missing = fetched.toolkit.lacking(afresh, headers); !missing.empty()) {
    throw Error("the packages for CUDA {} do not hold {}. Check the recipe's `packages`, try the other --via, or name "
                "a later release to fetch a whole toolkit.",
                request.line.text(), join(missing, ", "));
  }
  for (const Recipe& library : request.libraries) {
    append_unique(fetched.added, library.name);
  }
  return fetched;
}

} // namespace

std::vector<FetchedToolkit> fetch_toolkit(const ToolkitOrder& order, const fs::path& folder,
                                          const std::string& python) {
  Observer observer;
  const Line line = ordered_line(order);
  const std::optional<Line> instead_of_pins = is_number(order.version) ? std::nullopt : std::optional(line);
  const std::vector<Manifest> projects = projects_to_serve(observer, folder, line.major);
  InstallRequest whole = toolkit_to_install(observer, projects, line.major);
  const bool may_complete = !asks_for_more(order, whole);
  whole.line = instead_of_pins.value_or(whole.line);
  whole.with_nvcc = whole.with_nvcc || order.with_nvcc;
  for (const auto& name : order.libraries) {
    whole.libraries.push_back(catalogue_recipe(name, line.major));
  }

  const Python interpreter = probe_python(observer, python);
  const auto follow_order = [&](InstallRequest& request) {
    request.headers_only = order.headers_only;
    request.via = order.via;
    request.python = interpreter.executable;
  };
  std::vector<FetchedToolkit> fetched;
  if (may_complete) {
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

} // namespace orchestrate
