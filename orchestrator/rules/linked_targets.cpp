// What becomes of a target's objects: a module, a shared library or a file of device code. A static library is its
// objects, which join each user's link whole. So sources that only register themselves are not lost.

#include "rules/linked_targets.hpp"

#include "rules/dll_search.hpp"
#include "rules/libraries_to_link.hpp"
#include "rules/python_steps.hpp"
#include "rules/target_sources.hpp"
#include "support/quote.hpp"

namespace orchestrate::rules {
namespace {

/// By name.
using StaticLibraries = std::map<std::string, Objects>;

class TargetRule {
public:
  TargetRule(Context& context, const Target& target, TargetSources& sources, const StaticLibraries& static_libraries)
      : context_(context), target_(target), settings_(*target.settings), sources_(sources),
        static_libraries_(static_libraries) {}

  void add_module() {
    const std::string stem = "site/" + target_.path();
    const std::string stable = context_.stable_module_file(stem);
    if (context_.is_published(stable)) {
      settings_.location.fail(fmt::format("{} is the name of a generated module; choose another", target_.name));
    }
    Link link = start_link(module_subject(), linked_path(context_, "extensions/" + target_.name));
    link.objects.push_back(add_module_guard());
    link.settings.exports = LinkSettings::Exports::marked;
    link.python_api = settings_.limited_api ? Link::PythonApi::limited : Link::PythonApi::whole;
    const std::string file = settings_.limited_api ? stable : stem + context_.toolchain.python().extension_suffix;
    finish_link(link,
                context_.platform.is_windows() ? publish_module_loader(context_, file, link.settings.run_paths) : file);
  }

  void add_shared_library() {
    require_free_path();
    Link link = start_link(subject_of(target_), linked_library(settings_));
    link.objects.push_back(add_library_guard());
    link.settings.exports = LinkSettings::Exports::everything;
    link.settings.soname = fs::path(target_.path()).filename();
    finish_link(link, "site/" + target_.path());
    if (context_.platform.is_windows()) {
      publish_dll_folders(context_, "site/" + target_.path(), link.settings.run_paths);
    }
  }

  void add_device_file() {
    require_free_path();
    const OutputPath output = {"device-code/" + flat_name(target_.name)};
    const DeviceFormat format = device_format_of(target_);
    if (target_.sources.size() == 1 && settings_.used.static_libraries.empty()) {
      sources_.add_device_file(output);
    } else if (format == DeviceFormat::fatbin || format == DeviceFormat::cubin) {
      const Objects objects =
          with_static_libraries(sources_.add_objects([](DeviceSettings& device) { device.is_relocatable = true; }));
      add_device_link(context_, target_, objects.device, output, format);
    } else {
      settings_.location.fail("PTX and LTO-IR cannot be linked, so the file takes one source and no static library; "
                              "include the others from it, or make it a .fatbin");
    }
    context_.publish("site/" + target_.path(), output);
    context_.result.targets[target_.name].emplace_back(output);
  }

private:
  void require_free_path() const {
    if (context_.is_published("site/" + target_.path())) {
      settings_.location.fail(fmt::format("the build makes another file {}; choose another name", target_.path()));
    }
  }

  /// What links to a DLL asks for it by the name of its file.
  OutputPath linked_library(const TargetSettings& library) const {
    const std::string stem = "targets/" + flat_name(library.name);
    if (context_.platform.is_windows()) {
      return {"modules" / fs::path(stem) / fs::path(library.installed_path).filename()};
    }
    return linked_path(context_, stem);
  }

  Objects with_static_libraries(Objects objects) const {
    for (const auto& name : settings_.used.static_libraries) {
      objects.add(static_libraries_.at(name));
    }
    return objects;
  }

  Link start_link(const std::string& subject, const OutputPath& output) {
    const Objects objects = with_static_libraries(sources_.add_objects());
    Link link = {.subject = subject, .product = target_.name, .objects = objects.all, .output = output};
    LinkNeeds needs = {.has_device_code = !objects.device.objects.empty(), .frameworks = sources_.frameworks().all()};
    if (objects.device.is_relocatable) {
      needs.more_libraries = {"cudadevrt"};
      add_device_link(context_, target_, objects.device, link.objects.emplace_back(sources_.own_object("device-link")));
    }
    std::ranges::copy(sources_.frameworks().add_runtimes(), std::back_inserter(link.objects));
    const std::vector<TargetSettings>& all = context_.manifest.targets.at(context_.major());
    for (const auto& name : settings_.used.shared_libraries) {
      const auto is_it = [&](const TargetSettings& each) { return each.is_shared_library() && each.name == name; };
      link.objects.push_back(linked_library(*std::ranges::find_if(all, is_it)));
    }
    links_cuda_runtime_ = links_cuda_runtime(settings_, needs);
    link.settings = target_link_settings(context_, target_, needs);
    link.settings.compile_flags = objects.compile_flags;
    return link;
  }

  void finish_link(const Link& link, const std::string& file) {
    context_.publish(file, add_link(context_, link));
    context_.result.targets[target_.name].emplace_back(link.output);
    Binary binary = {.name = target_.name,
                     .path = file,
                     .settings = target_.settings,
                     .needs_init_function = !sources_.frameworks().registers_on_load()};
    for (const auto& folder : link_folders(context_, link.settings)) {
      binary.library_folders.push_back(context_.graph().shown_path(folder));
    }
    context_.result.binaries.push_back(std::move(binary));
  }

  /// A library's layers are labelled without their package, so a top-level module can have the same name.
  std::string module_subject() const {
    for (const Recipe& recipe : context_.libraries()) {
      if (target_.name == recipe.name || target_.name == "cy" + recipe.name) {
        return "extension " + target_.name;
      }
    }
    return target_.name;
  }

  Compile guard_compile(const std::string& source) const {
    CompileSettings settings = base_settings(context_);
    settings.has_exceptions = false;
    settings.has_cxx_library = false;
    settings.is_generated = true;
    settings.include_folders = {{.path = Runtime::include_folder}};
    return {.subject = subject_of(target_) + " guard",
            .product = target_.name,
            .source = publish_tool(context_, source),
            .object = sources_.own_object("guard"),
            .settings = std::move(settings),
            .offered = context_.published_matching(fmt::format("{}/*/linkage.h", Runtime::include_folder))};
  }

  OutputPath add_module_guard() {
    Compile compile = guard_compile("guard.cpp");
    include_python(context_, context_.toolchain.compiler(Language::cxx), compile.settings);
    Strings& defines = compile.settings.defines;
    append(defines, {"ORCHESTRATE_MODULE=" + target_.name, "ORCHESTRATE_INIT=" + init_function_of(target_.name)});
    if (!context_.manifest.package.empty()) {
      defines.push_back("ORCHESTRATE_PACKAGE=" + context_.manifest.package);
    }
    if (sources_.frameworks().registers_on_load()) {
      defines.emplace_back("ORCHESTRATE_INIT_IS_OPTIONAL");
      if (settings_.limited_api && context_.toolchain.python().has_limited_api()) {
        defines.push_back(limited_api_define());
      }
    }
    if (const std::string check = sources_.frameworks().import_check(); !check.empty()) {
      const std::string name = target_.name + ".check";
      compile.headers = {
          context_.publish_text(fs::path(compile.source.text()).parent_path() / name, quote_bytes(check))};
      defines.push_back(fmt::format("ORCHESTRATE_IMPORT_CHECK=\"{}\"", name));
    }
    return add_compile(context_, compile);
  }

  OutputPath add_library_guard() {
    Compile compile = guard_compile("library_guard.cpp");
    if (settings_.kind == TargetSettings::Kind::bound_library && links_cuda_runtime_) {
      compile.settings.defines.push_back(fmt::format("ORCHESTRATE_STATUS_TEXT={}", status_text_function));
    }
    return add_compile(context_, compile);
  }

  Context& context_;
  const Target& target_;
  const TargetSettings& settings_;
  TargetSources& sources_;
  const StaticLibraries& static_libraries_;
  bool links_cuda_runtime_ = false;
};

} // namespace

void add_targets(Context& context, const std::vector<Target>& targets, const Runtime& runtime) {
  PrecompiledHeaders precompiled(context);
  StaticLibraries static_libraries;
  for (const Target& target : targets) {
    for (const auto& warning : target.warnings) {
      append_unique(context.result.warnings, warning);
    }
    TargetSources sources(context, target, runtime, precompiled);
    TargetRule rule(context, target, sources, static_libraries);
    switch (target.settings->kind) {
    case TargetSettings::Kind::extension: rule.add_module(); break;
    case TargetSettings::Kind::shared_library:
    case TargetSettings::Kind::bound_library: rule.add_shared_library(); break;
    case TargetSettings::Kind::device_code: rule.add_device_file(); break;
    case TargetSettings::Kind::static_library:
      static_libraries[target.name] = sources.add_objects();
      std::ranges::copy(static_libraries[target.name].all, std::back_inserter(context.result.targets[target.name]));
    }
  }
}

} // namespace orchestrate::rules
