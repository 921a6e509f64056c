// The compile of each source of a target.

#include "rules/target_sources.hpp"

#include "rules/library_headers.hpp"
#include "rules/python_steps.hpp"
#include "rules/source_includes.hpp"
#include "rules/source_tree.hpp"
#include "rules/steps.hpp"
#include "rules/user_flags.hpp"

namespace orchestrate::rules {

void Objects::add(const Objects& more) {
  all.insert(all.end(), more.all.begin(), more.all.end());
  device.add(more.device);
  append(compile_flags, more.compile_flags);
}

TargetSources::TargetSources(Context& context, const Target& target, const Runtime& runtime,
                             PrecompiledHeaders& precompiled)
    : context_(context), target_(target), settings_(*target.settings), runtime_(runtime), precompiled_(precompiled),
      frameworks_(context, target) {
  constexpr const char* pybind11_folder = "pybind11/include";
  const auto has_copy = [](const InstalledFramework* each) { return contains(each->description.provides, "pybind11"); };
  if (sees_python() && std::ranges::none_of(frameworks_.all(), has_copy) &&
      (!context.toolchain.find_in_packages(pybind11_folder).empty() || lacks_pybind11())) {
    pybind11_folder_ = {.path = context.mount_package_folder(pybind11_folder, target.name).name};
  }

  offered_ = context.published_matching(fmt::format("{}/*", Runtime::include_folder));
  // A library's own sources need not wait for its bindings.
  if (sees_python()) {
    offered_.merge(context.published_matching("site/*.h"));
    offer_step_files(context, steps_of_libraries(context.libraries()), awaited_, offered_);
  }
  offer_step_files(context, settings_.used.steps, awaited_, offered_);
  // Hundreds of generated sources would each be offered all the others.
  for (const auto& source : target.sources) {
    if (as_generated(source)) {
      offered_.erase(context.source_named(source).text());
    }
  }
}

/// The others are plain C++ and CUDA, and so the same for every interpreter.
bool TargetSources::sees_python() const {
  return settings_.kind != TargetSettings::Kind::device_code &&
         (settings_.kind != TargetSettings::Kind::bound_library || !frameworks_.all().empty());
}

/// Whether a source is sure to include it, and none of the folders that the manifest names has a copy.
bool TargetSources::lacks_pybind11() const {
  const auto includes = [&](const std::string& source) {
    return find_includes(context_.observer, context_.manifest, target_, source).surely_uses_pybind11;
  };
  const auto has_copy = [&](const std::string& folder) {
    return !context_.toolchain.find_in_packages(folder + "/" + pybind11_header).empty();
  };
  return std::ranges::any_of(target_.sources, includes) &&
         std::ranges::none_of(settings_.package_include_dirs, has_copy) &&
         !has_own_pybind11(context_.observer, context_.manifest, target_);
}

OutputPath TargetSources::own_object(const std::string& name) const {
  const std::string folder =
      settings_.is_module() ? "extensions/" + target_.name : "targets/" + flat_name(target_.name);
  return object_path(context_, folder + "/" + name);
}

std::vector<IncludeFolder> TargetSources::include_folders_for(const CompileKeys& keys) {
  std::vector<IncludeFolder> folders;
  for (const auto& folder : keys.package_include_dirs) {
    folders.push_back({.path = context_.mount_package_folder(folder, target_.name).name});
  }
  std::ranges::copy(frameworks_.include_folders(), std::back_inserter(folders));
  if (pybind11_folder_) {
    folders.push_back(*pybind11_folder_);
  }
  for (const Context::Dependency& dependency : context_.dependencies()) {
    folders.push_back({.path = dependency.site.name});
  }
  // nvcc's own headers are those that suit it, and device code needs no others.
  if (settings_.kind == TargetSettings::Kind::device_code && &context_.toolkit_with_nvcc != &context_.toolkit) {
    const Strings& own = context_.toolkit_with_nvcc.include_dirs;
    for (size_t i = 0; i < own.size(); ++i) {
      folders.push_back({.path = context_.graph().add_mount(fmt::format("nvcc{}", i), own[i]).name});
    }
  }
  std::ranges::copy(library_include_folders(context_, context_.libraries()), std::back_inserter(folders));
  return folders;
}

CompileSettings TargetSources::settings_for(const Compiler& compiler, const CompileKeys& keys) {
  CompileSettings settings = base_settings(context_);
  settings.optimisation = CompileSettings::Optimisation::full;
  settings.hides_symbols = !settings_.keeps_exports;
  settings.user_flags = with_project_paths(context_, compiler.language == Language::c ? keys.c_flags : keys.flags);

  if (!context_.manifest.package.empty()) {
    settings.defines.push_back("ORCHESTRATE_PACKAGE=" + context_.manifest.package);
  }
  append(settings.defines, runtime_.defines);
  if (settings_.limited_api) {
    keep_to_limited_api(context_, settings);
  }
  append(settings.defines, keys.defines);
  settings.undefines = settings_.undefines;

  std::vector<IncludeFolder>& folders = settings.include_folders;
  for (const auto& folder : keys.include_dirs) {
    const auto generated = as_generated(folder);
    const bool is_in_step = generated && contains(settings_.used.steps, generated->step);
    folders.push_back({.path = is_in_step ? context_.steps.at(generated->step).folder + "/" + generated->path
                                          : context_.in_project(folder).text});
  }
  for (const auto& step : settings_.used.steps) {
    folders.push_back({.path = context_.steps.at(step).folder});
  }
  if (sees_python()) {
    folders.push_back({.path = "site"});
    folders.push_back({.path = Runtime::include_folder});
    include_python(context_, compiler, settings);
  }
  for (IncludeFolder& folder : include_folders_for(keys)) {
    if (!contains(folders, folder)) {
      folders.push_back(std::move(folder));
    }
  }
  return settings;
}

Compile TargetSources::compile_of(const std::string& source, const Compiler& compiler, const CompileKeys& keys) {
  Compile compile = {.subject = subject_of(target_) + " " + source,
                     .product = target_.name,
                     .source = context_.source_named(source),
                     .object = own_object(flat_name(source)),
                     .settings = settings_for(compiler, keys),
                     .headers = awaited_,
                     .offered = offered_,
                     .demand = {.time = 20}};
  if (source_kind(source) == SourceKind::cython) {
    translate_cython(source, compile);
  } else if (source_kind(source) == SourceKind::cxx) {
    precompiled_.apply(target_, frameworks_, source, compile);
  }
  // Last, since modules with otherwise equal settings share a precompiled header.
  if (settings_.is_module()) {
    compile.settings.defines.push_back(fmt::format("{}={}", init_function_of(target_.name), renamed_init_function));
  }
  append(compile.settings.defines, frameworks_.name_defines());
  return compile;
}

void TargetSources::translate_cython(const std::string& source, Compile& compile) {
  compile.source = add_cythonize(context_, target_, source);
  // The generated file lies elsewhere, so `cdef extern from "x.h"` would not find what is beside the .pyx.
  Strings beside = source_folders(context_.observer, context_.manifest, context_.major());
  if (!as_generated(source)) {
    beside.insert(beside.begin(), fs::path(source).parent_path());
  }
  for (const auto& folder : beside) {
    compile.settings.include_folders.push_back(
        {.path = context_.in_project(folder).text, .use = IncludeFolder::Use::quoted_only});
  }
}

void TargetSources::require_cxx_library(const std::string& source) const {
  const std::optional<CrossCompiler>& fetched = context_.toolchain.compiler(Language::cxx).fetched;
  if (fetched && !fetched->has_cxx_library && source_kind(source) != SourceKind::c &&
      settings_.kind != TargetSettings::Kind::device_code) {
    throw Error("{} needs the C++ library for {}, which has not been made; run {} in this project", source,
                context_.platform.name(), command_that_installs(context_.platform, context_.major()));
  }
}

Objects TargetSources::add_objects(const std::function<void(DeviceSettings&)>& adjust) {
  Objects objects;
  for (const auto& source : target_.sources) {
    const CompileKeys keys = frameworks_.with_their_keys(target_.keys_for(source));
    const Language language = source_kind(source) == SourceKind::c ? Language::c : Language::cxx;
    require_cxx_library(source);
    std::optional<DeviceCompiler> nvcc;
    if (source_kind(source) == SourceKind::cuda) {
      nvcc.emplace(context_, target_, source, keys, adjust);
    }
    const Compiler& compiler = nvcc ? nvcc->host_compiler() : context_.toolchain.compiler(language);
    const Compile compile = compile_of(source, compiler, keys);
    if (nvcc) {
      objects.device.add(nvcc->add_compile(compile));
    } else {
      add_compile(context_, compile, language);
    }
    objects.all.push_back(compile.object);
    append(objects.compile_flags, compile.settings.user_flags);
    append(objects.compile_flags, compiler.flags);
  }
  return objects;
}

void TargetSources::add_device_file(const OutputPath& output) {
  const std::string& source = target_.sources.front();
  const CompileKeys keys = frameworks_.with_their_keys(target_.keys_for(source));
  const DeviceCompiler nvcc(context_, target_, source, keys);
  Compile compile = compile_of(source, nvcc.host_compiler(), keys);
  compile.object = output;
  nvcc.add_compile(std::move(compile), device_format_of(target_));
}

} // namespace orchestrate::rules
