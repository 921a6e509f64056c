// Decides whether a package gets the runtime, and under which name.

#include "rules/runtime_need.hpp"

#include "manifest/manifest.hpp"
#include "rules/pybind11_use.hpp"
#include "rules/source_tree.hpp"

namespace orchestrate {
namespace {

bool needs_runtime(Observer& observer, const Manifest& manifest, const std::vector<Module>& modules) {
  // Any line counts, so that code which catches the runtime's exceptions can be the same for all.
  for (const auto& [major, libraries] : manifest.libraries) {
    if (!libraries.empty()) {
      return true;
    }
  }
  for (const Module& module : modules) {
    for (const auto& source : module.sources) {
      if (find_pybind11_use(observer, manifest, module, source).may_use_casters) {
        return true;
      }
    }
  }
  return false;
}

bool has_own_module(Observer& observer, const Manifest& manifest, const std::vector<Module>& modules,
                    const std::string& name) {
  for (const Module& module : modules) {
    if (module.name == name || module.name.starts_with(name + ".")) {
      return true;
    }
  }
  const std::string stem = manifest.root / source_folder(observer, manifest) / replace_all(name, ".", "/");
  return observer.is_file(stem + ".py") || observer.is_file(stem + "/__init__.py");
}

} // namespace

std::optional<std::string> runtime_name(Observer& observer, const Manifest& manifest,
                                        const std::vector<Module>& modules) {
  if (!needs_runtime(observer, manifest, modules)) {
    return std::nullopt;
  }
  // Projects that are laid out as NVIDIA's bindings have such a module.
  if (has_own_module(observer, manifest, modules, manifest.package + "._internal." + usual_runtime_name)) {
    return "_runtime";
  }
  return usual_runtime_name;
}

} // namespace orchestrate
