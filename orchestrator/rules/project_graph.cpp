// Applies the rules, in the order in which each needs what the ones before it published.

#include "rules/project_graph.hpp"

#include "rules/bindings.hpp"
#include "rules/bundles.hpp"
#include "rules/generation.hpp"
#include "rules/linked_targets.hpp"
#include "rules/python_steps.hpp"
#include "rules/runtime.hpp"
#include "rules/site.hpp"
#include "rules/stand_ins.hpp"
#include "rules/steps.hpp"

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

TargetSearch target_search(const rules::Context& context) {
  TargetSearch search = {.packages = package_folders(context)};
  for (const auto& [name, step] : context.steps) {
    if (!step.pending_pack) {
      Strings& files = search.step_files[name];
      for (const auto& [path, file] : step.files) {
        files.push_back(path.substr(step.folder.size() + 1));
      }
    }
  }
  return search;
}

} // namespace

ProjectGraph step_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  rules::add_steps_that_can_run(context, request.step_results);
  return std::move(context.result);
}

ProjectGraph project_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  rules::add_steps(context, request.step_results);
  const std::vector<Target> targets = find_targets(observer, request.manifest, context.major(), target_search(context));
  const rules::Runtime runtime = rules::add_runtime(context, targets);
  for (const Recipe& recipe : context.libraries()) {
    rules::add_bindings(context, recipe, runtime);
  }
  const rules::BundledNeeds bundled = rules::add_bundles(context);
  rules::add_targets(context, targets, runtime);
  rules::add_site(context, targets, bundled);
  rules::add_module_stubs(context, targets);
  return std::move(context.result);
}

ProjectGraph stand_in_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  rules::add_steps(context, request.step_results);
  rules::add_stand_ins(context);
  return std::move(context.result);
}

ProjectGraph scan_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  rules::add_steps(context, request.step_results);
  for (const Recipe& recipe : context.libraries()) {
    context.publish(recipe.name, rules::add_scan(context, recipe, recipe.name));
  }
  return std::move(context.result);
}

ProjectGraph description_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  rules::add_steps(context, request.step_results);
  for (const Recipe& recipe : context.libraries()) {
    const OutputPath description = {fmt::format("descriptions/{}.json", recipe.name)};
    rules::add_generation(context, recipe, "describe " + recipe.name,
                          {{.kind = emit::File::description, .path = description}});
    context.publish(recipe.name, description);
  }
  return std::move(context.result);
}

ProjectGraph reference_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request) {
  rules::Context context(observer, toolchain, request);
  rules::add_steps(context, request.step_results);
  for (const Recipe& recipe : context.libraries()) {
    const OutputPath page = {fmt::format("reference/{}.html", recipe.name)};
    const OutputPath names = {fmt::format("reference/{}.json", recipe.name)};
    rules::add_generation(
        context, recipe, "document " + recipe.name,
        {{.kind = emit::File::reference_page, .path = page}, {.kind = emit::File::reference_names, .path = names}});
    context.publish(recipe.name + ".html", page);
    context.publish(recipe.name + ".json", names);
  }
  return std::move(context.result);
}

} // namespace orchestrate
