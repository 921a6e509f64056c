#include "rules/python_steps.hpp"

#include "rules/site.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

#include <ranges>

namespace orchestrate {
namespace {

std::string python_dict(const std::map<std::string, std::string>& values) {
  std::string text = "{";
  for (const auto& [name, value] : values) {
    text += fmt::format("{}: {}, ", quote(name), value);
  }
  return text + "}";
}

Action python_action(Planner& planner, const std::string& label, const std::string& script) {
  const Python& python = planner.host.python;
  Action action = {label,
                   {{"Python", python.abi_tag}},
                   planner.add_resources("bindings/tools/", "generated/tools/"),
                   {},
                   {python.executable, "-B", "generated/tools/" + script}};
  // The script does not run in our working folder, where a relative entry would lead.
  action.environment = {{"PYTHONPATH", join(python.path, ":")},
                        {"PYTHONHASHSEED", "0"},
                        {"PYTHONSAFEPATH", ""},
                        {"ORCHESTRATE_IN_BUILD", "1"}};
  action.reports = Action::Reports::depfile;
  action.shows_command = false;
  return action;
}

} // namespace

std::string find_in_packages(Planner& planner, const std::string& path) {
  if (planner.host.is_outline) {
    return "/nowhere/" + path;
  }
  for (const fs::path folder : planner.host.python.path) {
    if (planner.observer.kind(folder / path) != os::FileKind::missing) {
      return folder / path;
    }
  }
  return {};
}

std::string add_cythonize(Planner& planner, const Module& module, const std::string& source) {
  const std::string version_file = find_in_packages(planner, "Cython/Shadow.py");
  if (version_file.empty()) {
    throw Error("{} needs Cython, which {} does not have; run `{} -m pip install cython`", source,
                planner.host.python.executable, planner.host.python.executable);
  }
  std::string output = fmt::format("generated/extensions/{}.cpp", module.name);
  Action action = python_action(planner, "cythonize " + module.name, "cythonize.py");
  action.ingredients.push_back({"Cython version", planner.observer.digest(version_file)});
  action.inputs.push_back(Planner::in_project(source));
  action.outputs = {output};
  action.offered = planner.published_matching("site/*.pxd");

  const std::string own = source_folder(planner.observer, planner.manifest);
  Strings folders = {Planner::in_project(own.empty() ? "." : own), "site"};
  for (const auto& folder : module.settings->include_dirs) {
    folders.push_back(Planner::in_project(folder));
  }
  for (const auto& dependency : planner.dependencies) {
    folders.push_back(dependency.site);
  }
  planner.graph.mounts["cython"] = fs::path(version_file).parent_path() / "Includes";
  for (size_t i = 0; i < planner.host.python.path.size(); ++i) {
    if (const std::string& folder = planner.host.python.path[i]; planner.observer.is_directory(folder)) {
      planner.graph.mounts[folders.emplace_back(fmt::format("packages{}", i))] = folder;
    }
  }
  folders.emplace_back("cython");

  CythonSettings settings = module.settings->cython;
  settings.directives.try_emplace("language_level", "3");
  settings.compile_time["ORCHESTRATE_CUDA_MAJOR"] = std::to_string(planner.toolkit.major);
  append(action.argv, {action.inputs.back(), module.name, output, python_dict(settings.directives),
                       python_dict(settings.compile_time)});
  // The folders of packages differ between environments, so only what is read from them is keyed.
  action.ingredients.push_back({"include folders", join(module.settings->include_dirs, " ")});
  action.environment["ORCHESTRATE_CYTHON_PATH"] = join(folders, "\n");
  action.search_dirs = folders;
  action.cost = 15;
  planner.graph.actions.push_back(std::move(action));
  planner.graph.published[output] = output;
  return output;
}

void plan_module_stubs(Planner& planner, const std::vector<Module>& modules) {
  auto site = planner.published_matching("site/*");
  std::erase_if(site, [](const auto& file) { return file.first.ends_with(".pyi"); });
  Strings names;
  for (const auto& file : site) {
    names.push_back(file.first);
  }
  for (const Module& module : modules) {
    const std::string output = fmt::format("site/{}.pyi", module.path());
    if (!module.settings->stubs || planner.graph.published.contains(output)) {
      continue;
    }
    Action action = python_action(planner, "stub " + module.name, "write_stub.py");
    append(action.argv, {module.name, output});
    action.outputs = {output};
    action.offered = site;
    for (const auto& dependency : planner.dependencies | std::views::reverse) {
      const fs::path folder = planner.graph.real_path(dependency.site);
      action.environment["PYTHONPATH"].insert(0, folder.string() + ":");
      action.ingredients.push_back({"the build of " + dependency.manifest->package, folder.parent_path().filename()});
    }
    // An import can fail for want of a file, which is then never read.
    action.ingredients.push_back({"the project's file names", digest_of_fields(names)});
    planner.graph.actions.push_back(std::move(action));
    planner.graph.published[output] = output;
  }
}

} // namespace orchestrate
