// The rule for `bundle`: check a staged library, and publish it.

#include "rules/bundles.hpp"

namespace orchestrate::rules {
namespace {

/// A library's major shows in the catalogue sonames that it links to.
void require_this_major(const std::string& file, const Strings& needed, int major) {
  for (const Recipe& recipe : catalogue(major)) {
    const std::string& ours = recipe.sonames.front();
    const std::string any_version = ours.substr(0, ours.find(".so")) + ".so.";
    for (const auto& soname : needed) {
      if (soname.starts_with(any_version) && !contains(recipe.sonames, soname)) {
        throw Error(
            "{} was built for another CUDA major: it links to {}, and CUDA {} has {}. Stage a build for each major, "
            "as in bundle = \"lib/cu{{cuda}}/...\".",
            file, soname, major, ours);
      }
    }
  }
}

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
    require_this_major(staged.real, *needed, context.major());
    publish_bundle(context, recipe, staged);
    needs[recipe.sonames.front()] = *needed;
  }
  for (auto& [soname, needed] : needs) {
    std::erase_if(needed, [&](const std::string& other) { return !needs.contains(other); });
  }
  return needs;
}

} // namespace orchestrate::rules
