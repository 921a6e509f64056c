// The rule for `bundle`: check a staged library, and publish it.

#include "rules/bundles.hpp"

namespace orchestrate::rules {
namespace {

void note_missing_bundle(Context& context, const Recipe& recipe, const SourcePath& staged) {
  if (context.manifest.strict) {
    throw Error("{} is missing, and the build is strict; stage the library first", staged.real);
  }
  context.result.warnings.push_back(
      fmt::format("{} is missing, so it is not bundled; the package will need {} installed where it runs",
                  recipe.bundle, recipe.sonames.front()));
}

/// Several libraries may live in one file, under whatever path.
void publish_bundle(Context& context, const Recipe& recipe, const SourcePath& staged) {
  const std::string path = bundled_path(context, recipe);
  const auto earlier = context.result.published.find(path);
  if (earlier == context.result.published.end()) {
    context.publish(path, staged);
    context.result.binaries.push_back(
        {.name = recipe.bundle, .path = path, .library_folders = {fs::path(staged.real).parent_path()}});
  } else if (context.observer.digest(earlier->second.real()) != context.observer.digest(staged.real)) {
    recipe.location.fail(fmt::format("{} and {} differ, but both would be bundled as {}; give each its own `soname`",
                                     earlier->second.real(), staged.real, recipe.sonames.front()));
  }
}

} // namespace

std::string bundled_path(const Context& context, const Recipe& recipe) {
  return context.in_package("_libs/" + recipe.sonames.front());
}

BundledNeeds add_bundles(Context& context) {
  BundledNeeds needs;
  for (const Recipe& recipe : context.libraries()) {
    if (recipe.bundle.empty()) {
      continue;
    }
    const SourcePath staged = context.in_project(recipe.bundle);
    context.result.targets[recipe.name].emplace_back(staged);
    const std::optional<Strings> needed = context.toolchain.libraries_needed_by(staged.real);
    if (!needed) {
      note_missing_bundle(context, recipe, staged);
      continue;
    }
    publish_bundle(context, recipe, staged);
    needs[recipe.sonames.front()] = *needed;
  }
  for (auto& [soname, needed] : needs) {
    std::erase_if(needed, [&](const std::string& other) { return !needs.contains(other); });
  }
  return needs;
}

} // namespace orchestrate::rules
