// Chooses what `toolkit install` fetches, and confirms that the result is a toolkit that serves.

#include "build/toolkit_fetch.hpp"

#include "build/requirements.hpp"
#include "manifest/monorepo.hpp"
#include "support/error.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/python.hpp"

namespace orchestrate {
namespace {

InstallRequest choose_what_to_fetch(Observer& observer, const ToolkitOrder& order, const fs::path& folder) {
  const auto line = parse_line(order.version);
  if (!line) {
    throw UsageError("'{}' is not a CUDA major from 12 on, a release such as 12.4, or a range of releases",
                     order.version);
  }
  InstallRequest request = {.line = *line};
  if (const auto project = load_nearest_manifest(observer, folder); project && contains(project->majors, line->major)) {
    request = toolkit_to_install(observer, load_with_dependencies(observer, project->root), line->major);
    if (!is_number(order.version)) {
      request.line = *line;
    }
  }
  request.with_nvcc = request.with_nvcc || order.with_nvcc;
  request.via = order.via;
  for (const auto& name : order.libraries) {
    request.libraries.push_back(catalogue_recipe(name, line->major));
  }
  return request;
}

/// Fails unless the folder holds all that was requested and that some package provides.
Toolkit find_fetched_toolkit(const InstallRequest& request, const fs::path& folder) {
  Strings headers;
  for (const auto& library : request.libraries) {
    if (!library.conda_packages.empty() || !library.pip_packages.empty()) {
      append(headers, library.toolkit_headers);
    }
  }
  // An observer that saw the folder before the fetch would remember it as it was.
  Observer afresh;
  Toolkit toolkit = find_toolkit(
      afresh, {.line = request.line, .headers = headers, .named = {folder}, .needs_nvcc = request.with_nvcc});
  toolkit.origin = "orchestrate toolkit install";
  return toolkit;
}

} // namespace

FetchedToolkit fetch_toolkit(const ToolkitOrder& order, const fs::path& folder, const std::string& python) {
  Observer observer;
  InstallRequest request = choose_what_to_fetch(observer, order, folder);
  request.python = probe_python(observer, python).executable;
  const fs::path installed = install_toolkit(observer, request);
  return {.folder = installed, .toolkit = find_fetched_toolkit(request, installed)};
}

} // namespace orchestrate
