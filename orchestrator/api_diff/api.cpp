// Describes a project's libraries, and keeps the part that their callers depend on.

#include "api_diff/api.hpp"

#include "build/describe.hpp"
#include "build/library_workspace.hpp"

namespace orchestrate {
namespace {

using nlohmann::json;

void keep_only(json& object, const Strings& keys) {
  for (auto entry = object.begin(); entry != object.end();) {
    if (contains(keys, entry.key())) {
      ++entry;
    } else {
      entry = object.erase(entry);
    }
  }
}

/// What is left goes into users' saved files, so these lists are a part of that format.
void keep_what_callers_see(json& library) {
  keep_only(library, {"functions", "enums", "structs", "constants", "variables", "typedefs", "exception"});
  if (library["variables"].empty()) {
    library.erase("variables");
  }
  for (auto& function : library["functions"]) {
    keep_only(function, {"name", "aliases", "symbol", "variant_symbol", "abi_version", "prototype", "cython_signature",
                         "result", "result_scalar", "result_class", "parameters", "returns", "raises"});
    for (auto& parameter : function["parameters"]) {
      keep_only(parameter, {"name", "resolved_type", "role", "scalar", "class", "passed"});
    }
  }
}

Api describe_api(Workspace& workspace, int major) {
  Api api = {
      .major = major, .toolkit_version = workspace.toolkit(major).version(), .platform = workspace.manifest.platform};
  api.libraries = describe_libraries(workspace, major);
  for (auto& library : api.libraries) {
    keep_what_callers_see(library);
  }
  return api;
}

} // namespace

std::vector<Api> describe_apis(const BuildOptions& options, const std::vector<int>& majors) {
  if (majors.empty()) {
    return {};
  }
  const auto load_project = [&](Observer& observer) {
    Manifest manifest = load_manifest(observer, options.root, options.platform);
    if (!options.toolkits.empty()) {
      manifest.pins.clear();
    }
    return manifest;
  };
  std::vector<Api> apis;
  work_on_libraries(options, {.load_project = load_project}, [&](Workspace& workspace) {
    apis.clear();
    for (const int major : majors) {
      apis.push_back(describe_api(workspace, major));
    }
  });
  return apis;
}

} // namespace orchestrate
