// The rules that run Cython and the stub writer.

#include "rules/python_steps.hpp"

#include "rules/framework_use.hpp"
#include "rules/source_tree.hpp"
#include "rules/steps.hpp"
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

Action script_action(Context& context, const std::string& verb, const Target& module) {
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
Strings cython_search_path(Context& context, const Target& module, const fs::path& cython_package) {
  Strings folders;
  for (const auto& folder : source_folders(context.observer, context.manifest, context.major())) {
    folders.push_back(context.in_project(folder).text);
  }
  folders.emplace_back("site");
  for (const auto& step : module.settings->used.steps) {
    folders.push_back(context.steps.at(step).folder);
  }
  for (const auto& folder : module.settings->include_dirs) {
    folders.push_back(context.in_project(folder).text);
  }
  for (const Context::Dependency& dependency : context.dependencies()) {
    folders.push_back(dependency.site.name);
  }
  Strings python_path = context.toolchain.python().path;
  if (!context.platform.is_native()) {
    python_path.insert(python_path.begin(), context.toolchain.python().target_packages);
  }
  for (size_t i = 0; i < python_path.size(); ++i) {
    if (context.observer.is_directory(python_path[i])) {
      folders.push_back(context.graph().add_mount(fmt::format("packages{}", i), python_path[i]).name);
    }
  }
  folders.push_back(context.graph().add_mount("cython", cython_package / "Includes").name);
  return folders;
}

/// A module for a wheel finds the libraries of other packages beside itself, and in the scratch folder none is.
void use_frameworks_for_stub(Context& context, const Target& module, Command& command) {
  Strings library_folders;
  for (const auto& folder : module.settings->package_library_dirs) {
    library_folders.push_back(context.toolchain.find_in_packages(folder));
  }
  for (const auto& name : frameworks_of(*module.settings, context.major())) {
    const InstalledFramework& framework = *context.toolchain.framework(name, context.major());
    if (!framework.description.library_dir.empty()) {
      const fs::path folder = fs::path(framework.site) / framework.description.library_dir;
      library_folders.push_back(folder);
      // conda has links there, to the folder that holds their C++ library too.
      for (const auto& library : framework.libraries) {
        const fs::path file = context.observer.real_path(folder / context.platform.shared_library_file(library));
        append_unique(library_folders, file.parent_path());
      }
    }
    if (!framework.description.stub_generator.empty()) {
      command.argv.push_back(framework.description.stub_generator);
    }
  }
  if (!library_folders.empty() && context.destination == Destination::wheel) {
    append(library_folders, split(context.toolchain.variable("LD_LIBRARY_PATH"), ":"));
    command.folder_variables["LD_LIBRARY_PATH"] = join(library_folders, ":");
  }
}

void add_module_stub(Context& context, const Target& module, const std::map<std::string, Input>& site) {
  const OutputPath stub = {fmt::format("site/{}.pyi", module.path())};
  if (!module.settings->is_module() || !module.settings->stubs || context.is_published(stub.text)) {
    return;
  }
  if (!context.platform.is_native()) {
    context.result.warnings.push_back(module.settings->location.describe(fmt::format(
        "{} gets no .pyi for {}, since writing one means importing it. Copy the one from a build for this machine "
        "into the package, or set `stubs = false`",
        module.name, context.platform.name())));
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
  use_frameworks_for_stub(context, module, command);
  command.stopgap_status = untyped_stub_status;
  std::string dependency_sites;
  for (const Context::Dependency& dependency : context.dependencies()) {
    dependency_sites += dependency.site.name + ":";
    // A build's folder is named after its content.
    action.ingredients.push_back(Ingredient::setting("the build of " + dependency.manifest->title(),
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

OutputPath add_cythonize(Context& context, const Target& module, const std::string& source) {
  const fs::path version_file = context.toolchain.find_in_packages("Cython/Shadow.py");
  if (version_file.empty()) {
    throw Error("{0} needs Cython, which {1} does not have; run `{1} -m pip install cython`", source,
                context.toolchain.python().executable);
  }
  const Input pyx = context.source_named(source);
  OutputPath output = {fmt::format("generated/extensions/{}.cpp", module.name)};
  CythonSettings settings = module.settings->cython;
  settings.directives.try_emplace("language_level", "3");
  settings.compile_time["ORCHESTRATE_CUDA_MAJOR"] = std::to_string(context.major());
  settings.compile_time["ORCHESTRATE_PLATFORM"] = quote(context.platform.name());
  // Cython would tell of this machine.
  if (!context.platform.is_native()) {
    settings.compile_time.try_emplace("UNAME_SYSNAME", quote(context.platform.is_windows() ? "Windows" : "Linux"));
    settings.compile_time.try_emplace("UNAME_MACHINE", quote(context.platform.python_machine()));
  }

  Command command = script_command(
      context, "cythonize.py",
      {pyx.text(), module.name, output.text, python_dict(settings.directives), python_dict(settings.compile_time)});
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
  offer_step_files(context, module.settings->used.steps, action.inputs, action.offered);
  action.offered.erase(pyx.text());
  action.outputs = {output};
  action.work = std::move(command);
  action.demand.time = 15;
  context.graph().add(std::move(action));
  context.publish(output.text, output);
  return output;
}

void add_module_stubs(Context& context, const std::vector<Target>& targets) {
  if (targets.empty()) {
    return;
  }
  std::map<std::string, Input> site = context.published_matching("site/*");
  std::erase_if(site, [](const auto& file) { return file.first.ends_with(".pyi"); });
  for (const Target& module : targets) {
    add_module_stub(context, module, site);
  }
}

} // namespace orchestrate::rules
