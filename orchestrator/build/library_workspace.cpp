// Cuts a project down to some of its libraries, and makes a workspace for them.

#include "build/library_workspace.hpp"

#include "rules/library_headers.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

void require_libraries(const Manifest& manifest, const Strings& names) {
  Strings known;
  for (const auto& [major, recipes] : manifest.libraries) {
    for (const auto& recipe : recipes) {
      append_unique(known, recipe.name);
    }
  }
  for (const auto& name : names) {
    if (!contains(known, name)) {
      throw UsageError("the project has no library '{}' (it has {}){}", name, join(known, ", "),
                       did_you_mean(name, known));
    }
  }
}

} // namespace

Manifest with_only_libraries(Manifest manifest, const Strings& names) {
  require_libraries(manifest, names);
  if (!names.empty()) {
    for (auto& [major, recipes] : manifest.libraries) {
      std::erase_if(recipes, [&](const Recipe& recipe) { return !contains(names, recipe.name); });
    }
  }
  for (const int major : manifest.majors) {
    manifest.targets.at(major).clear();
    if (rules::steps_of_libraries(manifest.libraries.at(major)).empty()) {
      manifest.steps.at(major).clear();
    }
  }
  return manifest;
}

void work_on_libraries(const BuildOptions& options, const LibraryChoice& choice,
                       const std::function<void(Workspace&)>& work) {
  Observer observer;
  until_inputs_settle(observer, [&] {
    Manifest project =
        choice.load_project ? choice.load_project(observer) : load_manifest(observer, options.root, options.platform);
    Workspace workspace(options, observer, std::move(project));
    workspace.manifest = with_only_libraries(std::move(workspace.manifest), choice.names);
    work(workspace);
  });
}

} // namespace orchestrate
