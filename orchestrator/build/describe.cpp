#include "build/describe.hpp"

#include "rules/bindings.hpp"

namespace orchestrate {

nlohmann::json describe_libraries(Workspace& workspace, int major) {
  Planner planner = workspace.planner(major);
  plan_descriptions(planner);
  const Execution execution = workspace.execute(planner);
  nlohmann::json libraries = nlohmann::json::object();
  for (const auto& recipe : planner.libraries()) {
    libraries[recipe.name] =
        nlohmann::json::parse(os::read_file(execution.artifacts.at(description_path(recipe.name)).file).value());
  }
  return libraries;
}

} // namespace orchestrate
