// The rule for a hand-written module: compile each source by its kind, add the guard, and link.

#include "rules/extensions.hpp"

#include "rules/device_code.hpp"
#include "rules/libraries_to_link.hpp"
#include "rules/library_headers.hpp"
#include "rules/pybind11_use.hpp"
#include "rules/python_steps.hpp"
#include "rules/source_tree.hpp"
#include "rules/user_flags.hpp"

namespace orchestrate::rules {
namespace {

class ExtensionRule {
public:
  ExtensionRule(Context& context, const Module& module, const Runtime& runtime)
      : context_(context), module_(module), extension_(*module.settings), runtime_(runtime) {}

  void add() {
    const std::string file = installed_file();
    for (const auto& warning : module_.warnings) {
      append_unique(context_.result.warnings, warning);
    }
    if (module_.has_source(SourceKind::cuda)) {
      device_code_.emplace(context_, module_);
    }
    package_folders_ = find_package_folders();
    generated_headers_ = context_.published_matching(fmt::format("site/*.h|{}/*", Runtime::include_folder));

    Link link = {.subject = link_subject(),
                 .product = module_.name,
                 .output = linked_path(context_, "extensions/" + module_.name)};
    for (const auto& source : module_.sources) {
      link.objects.push_back(add_source(source));
    }
    Strings device_runtime;
    if (device_code_ && device_code_->is_relocatable()) {
      device_runtime = {"cudadevrt"};
      link.objects.push_back(device_code_->add_device_link(own_object("device-link")));
    }
    link.objects.push_back(add_guard());
    link.settings = module_link_settings(context_, module_, device_runtime);
    link.settings.exports = LinkSettings::Exports::marked;
    link.settings.compile_flags = compile_flags_;
    context_.publish(file, add_link(context_, link));
    context_.result.targets[module_.name].emplace_back(link.output);
    note_for_inspection(file, link.settings);
  }

private:
  void note_for_inspection(const std::string& file, const LinkSettings& settings) {
    Binary binary = {.name = module_.name, .path = file, .extension = module_.settings};
    for (const auto& folder : link_folders(context_, settings)) {
      binary.library_folders.push_back(context_.graph().shown_path(folder));
    }
    context_.result.binaries.push_back(std::move(binary));
  }

  std::string installed_file() const {
    const std::string stem = "site/" + module_.path();
    std::string stable = context_.stable_module_file(stem);
    if (context_.is_published(stable)) {
      extension_.location.fail(fmt::format("{} is the name of a generated module; choose another", module_.name));
    }
    return extension_.limited_api ? stable : stem + context_.toolchain.python().extension_suffix;
  }

  /// A library's layers are labelled without their package, so a top-level module can have the same name.
  std::string link_subject() const {
    for (const Recipe& recipe : context_.libraries()) {
      if (module_.name == recipe.name || module_.name == "cy" + recipe.name) {
        return "extension " + module_.name;
      }
    }
    return module_.name;
  }

  OutputPath own_object(const std::string& name) const {
    return object_path(context_, fmt::format("extensions/{}/{}", module_.name, name));
  }

  IncludeFolder mount_package_folder(const std::string& folder) {
    const std::string real = context_.toolchain.find_in_packages(folder);
    if (real.empty()) {
      throw Error("{0} needs {1}, which {2} does not have; run `{2} -m pip install {3}`", module_.name, folder,
                  context_.toolchain.python().executable, folder.substr(0, folder.find('/')));
    }
    return {.path = context_.graph().add_mount("package-" + flat_name(folder), real).name};
  }

  Pybind11Use pybind11_use(const std::string& source) const {
    return find_pybind11_use(context_.observer, context_.manifest, module_, source);
  }

  /// Whether a source is sure to include it, and none of the folders that the manifest names has a copy.
  bool lacks_pybind11() const {
    const auto includes = [&](const std::string& source) { return pybind11_use(source).is_certain; };
    const auto has_copy = [&](const std::string& folder) {
      return !context_.toolchain.find_in_packages(folder + "/pybind11/pybind11.h").empty();
    };
    return std::ranges::any_of(module_.sources, includes) &&
           std::ranges::none_of(extension_.package_include_dirs, has_copy) &&
           !has_own_pybind11(context_.observer, context_.manifest, module_);
  }

  /// The include folders of installed packages. pybind11's is among them whenever it is installed.
  std::vector<IncludeFolder> find_package_folders() {
    constexpr const char* pybind11_folder = "pybind11/include";
    std::vector<IncludeFolder> folders;
    for (const auto& folder : extension_.package_include_dirs) {
      folders.push_back(mount_package_folder(folder));
    }
    if (!context_.toolchain.find_in_packages(pybind11_folder).empty() || lacks_pybind11()) {
      folders.push_back(mount_package_folder(pybind11_folder));
    }
    return folders;
  }

  CompileSettings settings_for(const Compiler& compiler) {
    CompileSettings settings = base_settings(context_);
    settings.optimisation = CompileSettings::Optimisation::full;
    settings.user_flags =
        with_project_paths(context_, compiler.language == Language::c ? extension_.c_flags : extension_.flags);

    settings.defines.push_back("ORCHESTRATE_PACKAGE=" + context_.manifest.package);
    append(settings.defines, runtime_.defines);
    if (extension_.limited_api) {
      keep_to_limited_api(context_, settings);
    }
    append(settings.defines, extension_.defines);
    settings.undefines = extension_.undefines;

    std::vector<IncludeFolder>& folders = settings.include_folders;
    for (const auto& folder : extension_.include_dirs) {
      folders.push_back({.path = context_.in_project(folder).text});
    }
    folders.push_back({.path = "site"});
    folders.push_back({.path = Runtime::include_folder});
    include_python(context_, compiler, settings);
    folders.insert(folders.end(), package_folders_.begin(), package_folders_.end());
    for (const Context::Dependency& dependency : context_.dependencies()) {
      folders.push_back({.path = dependency.site.name});
    }
    for (IncludeFolder& folder : library_include_folders(context_, context_.libraries())) {
      folders.push_back(std::move(folder));
    }
    return settings;
  }

  OutputPath add_source(const std::string& source) {
    const SourceKind kind = source_kind(source).value();
    const Language language = kind == SourceKind::c ? Language::c : Language::cxx;
    const Compiler& compiler =
        kind == SourceKind::cuda ? device_code_->host_compiler() : context_.toolchain.compiler(language);
    Compile compile = {.subject = module_.name + " " + source,
                       .product = module_.name,
                       .source = context_.in_project(source),
                       .object = own_object(flat_name(source)),
                       .settings = settings_for(compiler),
                       .offered = generated_headers_,
                       .demand = {.time = 20}};
    append(compile_flags_, compile.settings.user_flags);
    append(compile_flags_, compiler.flags);
    if (kind == SourceKind::cython) {
      translate_cython(source, compile);
    } else if (kind == SourceKind::cxx && gains_from_precompiling(source)) {
      use_precompiled_pybind11(compile);
    }
    // Last, since modules with otherwise equal settings share a precompiled header.
    compile.settings.defines.push_back(fmt::format("{}={}", init_function_of(module_.name), renamed_init_function));
    if (kind == SourceKind::cuda) {
      return device_code_->add_compile(std::move(compile));
    }
    return add_compile(context_, compile, language);
  }

  void translate_cython(const std::string& source, Compile& compile) {
    compile.source = add_cythonize(context_, module_, source);
    // The generated file lies elsewhere, so `cdef extern from "x.h"` would not find what is beside the .pyx.
    const Strings beside = {fs::path(source).parent_path(), source_folder(context_.observer, context_.manifest)};
    for (const auto& folder : beside) {
      compile.settings.include_folders.push_back(
          {.path = context_.in_project(folder).text, .use = IncludeFolder::Use::quoted_only});
    }
  }

  bool gains_from_precompiling(const std::string& source) const {
    // Launchers cannot cache a compile that uses a precompiled header.
    return extension_.precompile && context_.graph().launcher.empty() && pybind11_use(source).can_come_first;
  }

  /// Sources with the same flags share one.
  void use_precompiled_pybind11(Compile& compile) {
    const Dialect dialect = host_dialect(context_);
    const std::string name = "pybind11-" + digest_of_fields(dialect.flags(compile.settings)).substr(0, 8);
    const LiteralPath header =
        context_.publish_text(fmt::format("generated/precompiled/{}.h", name), "#include <pybind11/pybind11.h>\n");
    const OutputPath precompiled = {dialect.precompiled_file(header.text)};
    if (!context_.graph().producer_of(precompiled.text)) {
      add_compile(context_, {.subject = name, .source = header, .object = precompiled, .demand = {.time = 30}},
                  dialect.precompile(compile.settings, header.text), dialect.compiler().identity);
    }
    compile.headers = {header, precompiled};
    compile.settings.first_header = header.text;
  }

  OutputPath add_guard() {
    CompileSettings settings = base_settings(context_);
    settings.has_exceptions = false;
    settings.has_cxx_library = false;
    settings.is_generated = true;
    include_python(context_, context_.toolchain.compiler(Language::cxx), settings);
    append(settings.defines, {"ORCHESTRATE_MODULE=" + module_.name, "ORCHESTRATE_PACKAGE=" + context_.manifest.package,
                              "ORCHESTRATE_INIT=" + init_function_of(module_.name)});
    return add_compile(context_, {.subject = module_.name + " guard",
                                  .product = module_.name,
                                  .source = publish_tool(context_, "guard.cpp"),
                                  .object = own_object("guard"),
                                  .settings = std::move(settings)});
  }

  Context& context_;
  const Module& module_;
  const Extension& extension_;
  const Runtime& runtime_;
  std::optional<DeviceCode> device_code_;
  std::vector<IncludeFolder> package_folders_;
  /// What the manifest and the variables gave to any of the compiles so far.
  Strings compile_flags_;
  std::map<std::string, Input> generated_headers_;
};

} // namespace

void add_extensions(Context& context, const std::vector<Module>& modules, const Runtime& runtime) {
  for (const Module& module : modules) {
    ExtensionRule(context, module, runtime).add();
  }
}

} // namespace orchestrate::rules
