// Builds stand-in libraries, and copies them out of the store.

#include "build/stand_ins.hpp"

#include "build/library_workspace.hpp"
#include "rules/stand_ins.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

std::vector<StandIn> write_stand_ins_of(Workspace& workspace, int major, const fs::path& folder) {
  GraphRequest request = workspace.graph_request(workspace.manifest, major);
  workspace.run_steps(request);
  const ProjectGraph project = stand_in_graph(workspace.observer, *workspace.toolchain, request);
  const Execution execution = workspace.execute(project.graph, major);
  for (const auto& [name, file] : project.published) {
    // By rename, since a running test may have the old file mapped.
    os::replace_file(folder / name, execution.artifacts->read(file), folder / ("." + name + ".new"));
  }

  std::vector<StandIn> written;
  for (const auto& recipe : workspace.manifest.libraries.at(major)) {
    written.push_back({.library = recipe.name,
                       .major = major,
                       .path = folder / rules::stand_in_file(recipe, workspace.manifest.libraries.at(major)),
                       .variable = "ORCHESTRATE_LIBRARY_" + upper(recipe.name),
                       .platform = workspace.manifest.platform});
  }
  return written;
}

} // namespace

std::vector<StandIn> write_stand_ins(const BuildOptions& options, const Strings& libraries, const fs::path& folder) {
  std::map<std::string, StandIn> by_path;
  work_on_libraries(options, {.names = libraries}, [&](Workspace& workspace) {
    for (const int major : workspace.majors) {
      fs::path destination = fs::absolute(folder.empty() ? "stand-ins" : folder);
      if (folder.empty() && !options.platform.is_native()) {
        destination /= options.platform.name();
      }
      if (folder.empty() || workspace.majors.size() > 1) {
        destination /= fmt::format("cu{}", major);
      }
      for (const StandIn& stand_in : write_stand_ins_of(workspace, major, destination)) {
        by_path[stand_in.path] = stand_in;
      }
    }
  });
  std::vector<StandIn> sorted;
  for (const auto& [path, stand_in] : by_path) {
    sorted.push_back(stand_in);
  }
  return sorted;
}

} // namespace orchestrate
