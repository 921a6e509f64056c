// The commands init and add.

#include "cli/commands.hpp"
#include "scaffold/project.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <fmt/core.h>

namespace orchestrate::cli {
namespace {

void print_edit(const EditedManifest& edited, const NewLibraries& libraries) {
  std::ranges::for_each(edited.warnings, log::warning);
  fmt::print("{}\n", edited.file.string());
  std::ranges::for_each(edited.notes, log::info);
  if (libraries.is_from_header()) {
    log::info("Check each line marked `# guess`, and take the mark off it; then: orchestrate build");
  } else {
    log::info("Next: orchestrate build");
  }
}

} // namespace

int init(const CommonOptions& common, const NewProject& project, const NewLibraries& libraries) {
  BuildOptions here = common.build;
  here.root = fs::current_path();
  print_edit(start_project(here, project, libraries), libraries);
  return 0;
}

int add(const CommonOptions& common, const NewLibraries& libraries) {
  if (libraries.names.empty() && !libraries.is_from_header()) {
    throw UsageError("name a library from the catalogue ({}), or give --header", join(catalogue_names(), ", "));
  }
  print_edit(add_libraries(common.project(), libraries), libraries);
  return 0;
}

} // namespace orchestrate::cli
