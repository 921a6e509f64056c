// Sums up the footprints of a project's targets.

#include "dist/project_inputs.hpp"

#include "build/options.hpp"
#include "manifest/monorepo.hpp"

namespace orchestrate {

ProjectInputs trace_project_inputs(const Manifest& project, const std::vector<int>& majors,
                                   decltype(trace_footprints)& trace) {
  // Footprints end at the top that they are given, and files outside the project matter here.
  const fs::path top = project.root.root_path();
  ProjectInputs inputs = {.packaged = {project.root / manifest_file_name}};
  for (const int major : majors) {
    for (const auto& [target, footprint] : trace(top, project, major)) {
      for (const auto& file : footprint.files) {
        inputs.packaged.insert(top / file);
        if (target != package_target) {
          inputs.compiled.insert(top / file);
        }
      }
    }
  }
  return inputs;
}

std::string list_inputs(const fs::path& root, const std::string& major) {
  Observer observer;
  const std::vector<Manifest> projects = load_with_dependencies(observer, root, Platform::native());
  const std::vector<int> majors = chosen_majors({major}, projects.back().majors, observer);
  std::string listed;
  for (const Manifest& project : projects) {
    for (const auto& file : trace_project_inputs(project, majors, trace_footprints).packaged) {
      listed += file + '\0';
    }
  }
  return listed;
}

} // namespace orchestrate
