// Applies the rules, in the order in which each needs what the ones before it published.

#include "rules/project_graph.hpp"

#include "rules/bindings.hpp"
#include "rules/bundles.hpp"
#include "rules/extensions.hpp"
#include "rules/generation.hpp"
#include "rules/python_steps.hpp"
#include "rules/runtime.hpp"
#include "rules/site.hpp"
#include "rules/stand_ins.hpp"

namespace orchestrate {
namespace {

/// Where modules find the Python packages of other projects.
Strings package_folders(const rules::Context& context) {
  Strings folders;
  for (const rules::Context::Dependency& dependency : context.dependencies()) {
    folders.push_back(dependency.site.folder);
  }
  append(folders, context.toolchain.python().path);
  return folders;
}

} // namespace

ProjectGraph project_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  const std::vector<Module> modules =
      find_modules(observer, request.manifest, context.major(), package_folders(context));
  const rules::Runtime runtime = rules::add_runtime(context, modules);
  for (const Recipe& recipe : context.libraries()) {
    rules::add_bindings(context, recipe, runtime);
  }
  const rules::BundledNeeds bundled = rules::add_bundles(context);
  rules::add_extensions(context, modules, runtime);
  rules::add_site(context, modules, bundled);
  rules::add_module_stubs(context, modules);
  return std::move(context.result);
}

ProjectGraph stand_in_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  rules::add_stand_ins(context);
  return std::move(context.result);
}

ProjectGraph description_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  for (const Recipe& recipe : context.libraries()) {
    const OutputPath description = {fmt::format("descriptions/{}.json", recipe.name)};
    rules::add_generation(context, recipe, "describe " + recipe.name,
                          {{.kind = emit::File::description, .path = description}});
    context.publish(recipe.name, description);
  }
  return std::move(context.result);
}

} // namespace orchestrate
