// Runs the graph that describes a project's libraries, and reads its outputs.

#include "build/describe.hpp"

#include "build/workspace.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

nlohmann::json describe_libraries(Workspace& workspace, int major) {
  GraphRequest request = workspace.graph_request(workspace.manifest, major);
  workspace.run_steps(request);
  const ProjectGraph project = description_graph(workspace.observer, *workspace.toolchain, request);
  const Execution execution = workspace.execute(project.graph, major);
  nlohmann::json libraries = nlohmann::json::object();
  for (const auto& [library, description] : project.published) {
    libraries[library] = nlohmann::json::parse(execution.artifacts->read(description));
  }
  return libraries;
}

std::string scan_library(Workspace& workspace, int major) {
  GraphRequest request = workspace.graph_request(workspace.manifest, major);
  workspace.run_steps(request);
  const ProjectGraph project = scan_graph(workspace.observer, *workspace.toolchain, request);
  return workspace.execute(project.graph, major).artifacts->read(project.published.begin()->second);
}

} // namespace orchestrate
