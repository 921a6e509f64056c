// Decides whether a package gets the runtime, and under which name.

#include "rules/runtime_need.hpp"

#include "manifest/manifest.hpp"
#include "rules/source_includes.hpp"
#include "rules/source_tree.hpp"

namespace orchestrate {
namespace {

bool needs_runtime(Observer& observer, const Manifest& manifest, const std::vector<Target>& targets) {
  // Any line and any feature counts, so that code which catches the runtime's exceptions can be the same for all.
  for (const auto& [major, tables] : manifest.written) {
    if (!tables.libraries.empty()) {
      return true;
    }
  }
  for (const Target& target : targets) {
    for (const auto& source : target.sources) {
      if (find_includes(observer, manifest, target, source).may_use_casters) {
        return true;
      }
    }
  }
  return false;
}

bool has_own_module(Observer& observer, const Manifest& manifest, int major, const std::vector<Target>& targets,
                    const std::string& name) {
  for (const Target& target : targets) {
    if (target.name == name || target.name.starts_with(name + ".")) {
      return true;
    }
  }
  return std::ranges::any_of(source_folders(observer, manifest, major), [&](const std::string& folder) {
    const std::string stem = manifest.root / folder / replace_all(name, ".", "/");
    return observer.is_file(stem + ".py") || observer.is_file(stem + "/__init__.py");
  });
}

} // namespace

std::optional<std::string> runtime_name(Observer& observer, const Manifest& manifest, int major,
                                        const std::vector<Target>& targets) {
  if (manifest.package.empty() || !needs_runtime(observer, manifest, targets)) {
    return std::nullopt;
  }
  // Projects that are laid out as NVIDIA's bindings have such a module.
  if (has_own_module(observer, manifest, major, targets, manifest.package + "._internal." + usual_runtime_name)) {
    return "_runtime";
  }
  return usual_runtime_name;
}

} // namespace orchestrate
