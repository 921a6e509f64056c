// The rules that run Cython and the stub writer.

#include "rules/python_steps.hpp"

#include "rules/source_tree.hpp"
#include "support/quote.hpp"
#include "support/resources.hpp"

namespace orchestrate::rules {
namespace {

constexpr const char* tools_source = "bindings/tools/";
constexpr const char* tools_folder = "generated/tools/";
/// As write_stub.py has it.
constexpr int untyped_stub_status = 75;

/// `values` are Python literals already.
std::string python_dict(const std::map<std::string, std::string>& values) {
  std::string text = "{";
  for (const auto& [name, value] : values) {
    text += fmt::format("{}: {}, ", quote(name), value);
  }
  return text + "}";
}

Action script_action(Context& context, const std::string& verb, const Module& module) {
  Action action = {.label = verb + " " + module.name,
                   .product = module.name,
                   .ingredients = {Ingredient::setting("Python", context.toolchain.python().abi_tag)}};
  // The scripts import each other.
  for (LiteralPath& file : context.publish_resources(tools_source, tools_folder)) {
    action.inputs.emplace_back(std::move(file));
  }
  return action;
}

Command script_command(Context& context, const std::string& script, const Strings& arguments) {
  const Python& python = context.toolchain.python();
  Command command = {.argv = {python.executable, "-B", tools_folder + script},
                     // The last makes an editable install of this project stand aside.
                     .environment = {{"PYTHONHASHSEED", "0"}, {"PYTHONSAFEPATH", ""}, {"ORCHESTRATE_IN_BUILD", "1"}},
                     // The script does not run in our working folder, where a relative entry would lead.
                     .folder_variables = {{"PYTHONPATH", join(python.path, ":")}},
                     .reports = Command::Reports::depfile,
                     .search_path = python.path,
                     .is_shown_on_failure = false};
  append(command.argv, arguments);
  return command;
}

/// Where Cython looks for .pxd and .pxi files, in order.
Strings cython_search_path(Context& context, const Module& module, const fs::path& cython_package) {
  Strings folders = {context.in_project(source_folder(context.observer, context.manifest)).text, "site"};
  for (const auto& folder : module.settings->include_dirs) {
    folders.push_back(context.in_project(folder).text);
  }
  for (const Context::Dependency& dependency : context.dependencies()) {
    folders.push_back(dependency.site.name);
  }
  const Strings& python_path = context.toolchain.python().path;
  for (size_t i = 0; i < python_path.size(); ++i) {
    if (context.observer.is_directory(python_path[i])) {
      folders.push_back(context.graph().add_mount(fmt::format("packages{}", i), python_path[i]).name);
    }
  }
  folders.push_back(context.graph().add_mount("cython", cython_package / "Includes").name);
  return folders;
}

void add_module_stub(Context& context, const Module& module, const std::map<std::string, Input>& site) {
  const OutputPath stub = {fmt::format("site/{}.pyi", module.path())};
  if (!module.settings->stubs || context.is_published(stub.text)) {
    return;
  }
  Action action = script_action(context, "stub", module);
  action.outputs = {stub};
  action.offered = site;
  for (const fs::path hook : context.toolchain.python().import_hooks) {
    action.ingredients.push_back(
        Ingredient::setting("import hook " + hook.filename().string(), context.observer.digest(hook)));
  }

  Command command = script_command(context, "write_stub.py", {module.name, stub.text});
  command.stopgap_status = untyped_stub_status;
  std::string dependency_sites;
  for (const Context::Dependency& dependency : context.dependencies()) {
    dependency_sites += dependency.site.name + ":";
    // A build's folder is named after its content.
    action.ingredients.push_back(Ingredient::setting("the build of " + dependency.manifest->package,
                                                     fs::path(dependency.site.folder).parent_path().filename()));
  }
  command.folder_variables["PYTHONPATH"].insert(0, dependency_sites);
  action.work = std::move(command);
  context.graph().add(std::move(action));
  context.publish(stub.text, stub);
}

} // namespace

LiteralPath publish_tool(Context& context, const std::string& name) {
  return context.publish_text(tools_folder + name, std::string(resources().at(tools_source + name)));
}

OutputPath add_cythonize(Context& context, const Module& module, const std::string& source) {
  const fs::path version_file = context.toolchain.find_in_packages("Cython/Shadow.py");
  if (version_file.empty()) {
    throw Error("{0} needs Cython, which {1} does not have; run `{1} -m pip install cython`", source,
                context.toolchain.python().executable);
  }
  const SourcePath pyx = context.in_project(source);
  OutputPath output = {fmt::format("generated/extensions/{}.cpp", module.name)};
  CythonSettings settings = module.settings->cython;
  settings.directives.try_emplace("language_level", "3");
  settings.compile_time["ORCHESTRATE_CUDA_MAJOR"] = std::to_string(context.major());

  Command command = script_command(
      context, "cythonize.py",
      {pyx.text, module.name, output.text, python_dict(settings.directives), python_dict(settings.compile_time)});
  command.search_dirs = cython_search_path(context, module, version_file.parent_path());
  // It lists a folder only to find declarations that are meant for some versions of Cython, such as m.cython-30.pxd.
  command.sought_names = "*.cython-*";
  // The folders of packages differ between environments, so the key has what is found in them, and not their list.
  command.folder_variables["ORCHESTRATE_CYTHON_PATH"] = join(command.search_dirs, "\n");

  Action action = script_action(context, "cythonize", module);
  action.ingredients.push_back(Ingredient::setting("include folders", join(module.settings->include_dirs, " ")));
  action.ingredients.push_back(Ingredient::setting("Cython version", context.observer.digest(version_file)));
  action.inputs.emplace_back(pyx);
  action.offered = context.published_matching("site/*.pxd");
  action.outputs = {output};
  action.work = std::move(command);
  action.demand.time = 15;
  context.graph().add(std::move(action));
  context.publish(output.text, output);
  return output;
}

void add_module_stubs(Context& context, const std::vector<Module>& modules) {
  std::map<std::string, Input> site = context.published_matching("site/*");
  std::erase_if(site, [](const auto& file) { return file.first.ends_with(".pyi"); });
  for (const Module& module : modules) {
    add_module_stub(context, module, site);
  }
}

} // namespace orchestrate::rules
