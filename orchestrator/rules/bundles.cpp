#include "rules/bundles.hpp"

#include "support/elf.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

Strings needed_libraries(const std::string& file) {
  auto library = elf::read_shared_library(file);
  if (!library) {
    throw Error("{} cannot be bundled, since it is no shared library; build and stage it again", file);
  }
  return std::move(library->needed);
}

/// A library's major shows in the catalogue sonames that it links to.
void require_this_major(const std::string& file, const Strings& needed, int major) {
  for (const auto& recipe : catalogue(major)) {
    const Strings& ours = recipe.sonames;
    const std::string stem = ours[0].substr(0, ours[0].find(".so") + 3);
    for (const auto& soname : needed) {
      if (soname.starts_with(stem + ".") && !contains(ours, soname)) {
        throw Error(
            "{} was built for another CUDA major: it links to {}, and CUDA {} has {}. Stage a build for each major, "
            "as in bundle = \"lib/cu{{cuda}}/...\".",
            file, soname, major, ours[0]);
      }
    }
  }
}

} // namespace

std::string bundled_path(const Planner& planner, const Recipe& recipe) {
  return planner.in_package("_libs/" + recipe.sonames[0]);
}

std::map<std::string, Strings> plan_bundles(Planner& planner) {
  std::map<std::string, Strings> needs;
  for (const auto& recipe : planner.libraries()) {
    if (recipe.bundle.empty()) {
      continue;
    }
    const std::string source = Planner::in_project(recipe.bundle);
    const std::string file = planner.graph.real_path(source);
    planner.graph.targets[recipe.name].push_back(source);
    if (planner.host.is_outline) {
      planner.graph.published[bundled_path(planner, recipe)] = source;
    } else if (planner.observer.is_file(file)) {
      planner.graph.published[bundled_path(planner, recipe)] = source;
      needs[recipe.sonames[0]] = needed_libraries(file);
      require_this_major(file, needs[recipe.sonames[0]], planner.toolkit.major);
    } else if (planner.manifest.strict) {
      throw Error("{} is missing, and the build is strict; stage the library first", file);
    } else {
      planner.graph.warnings.push_back(
          fmt::format("{} is missing, so it is not bundled; the package will need {} installed where it runs",
                      recipe.bundle, recipe.sonames[0]));
    }
  }
  for (auto& [soname, needed] : needs) {
    std::erase_if(needed, [&](const std::string& other) { return !needs.contains(other); });
  }
  return needs;
}

} // namespace orchestrate
