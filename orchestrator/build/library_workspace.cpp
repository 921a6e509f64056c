// Cuts a project down to some of its libraries, and makes a workspace for them.

#include "build/library_workspace.hpp"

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
  for (auto& [major, extensions] : manifest.extensions) {
    extensions.clear();
  }
  if (!names.empty()) {
    for (auto& [major, recipes] : manifest.libraries) {
      std::erase_if(recipes, [&](const Recipe& recipe) { return !contains(names, recipe.name); });
    }
  }
  return manifest;
}

void work_on_libraries(const BuildOptions& options, const LibraryChoice& choice,
                       const std::function<void(Workspace&)>& work) {
  Observer observer;
  until_inputs_settle(observer, [&] {
    Manifest project = choice.load_project ? choice.load_project(observer) : load_manifest(observer, options.root);
    Workspace workspace(options, observer, with_only_libraries(std::move(project), choice.names));
    work(workspace);
  });
}

} // namespace orchestrate
