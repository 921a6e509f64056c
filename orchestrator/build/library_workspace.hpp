#pragma once

#include "build/workspace.hpp"

#include <functional>

/// For the commands that concern a project's libraries alone. They leave out all that it compiles itself,
/// and so need neither their sources nor a toolkit with nvcc.
namespace orchestrate {

/// The project with no target, and with only the named libraries, or all if none is named.
/// An unknown name is a UsageError.
Manifest with_only_libraries(Manifest manifest, const Strings& names);

struct LibraryChoice {
  /// None means all.
  Strings names = {};
  /// Gives the project, if that is not simply the one at the options' root.
  std::function<Manifest(Observer&)> load_project = {};
};

/// Calls `work` with a workspace for those libraries. If an input changes meanwhile, it is called
/// again with a new one, so it must overwrite its results and not add to them.
void work_on_libraries(const BuildOptions& options, const LibraryChoice& choice,
                       const std::function<void(Workspace&)>& work);

} // namespace orchestrate
