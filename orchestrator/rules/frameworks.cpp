// Turns installed frameworks into include folders, flags, a runtime and a check at import.

#include "rules/frameworks.hpp"

#include "rules/framework_use.hpp"
#include "support/quote.hpp"
#include "support/resources.hpp"

namespace orchestrate::rules {
namespace {

/// "torch.version" for "torch/version.py".
std::string module_of(const Framework::Statement& statement) {
  return replace_all(fs::path(statement.file).replace_extension(), "/", ".");
}

} // namespace

UsedFrameworks::UsedFrameworks(Context& context, const Target& target) : context_(context), target_(target) {
  for (const auto& name : frameworks_of(*target.settings, context.major())) {
    require_framework_on(context.platform, target.name, name, context.major());
    const InstalledFramework* framework = context.toolchain.framework(name, context.major());
    if (!framework) {
      refuse_missing_framework(target.name, name, context.major(), context.toolchain.python());
    }
    require_fit(*framework);
    all_.push_back(framework);
  }
}

void UsedFrameworks::require_fit(const InstalledFramework& framework) const {
  const Framework& description = framework.description;
  const TargetSettings& settings = *target_.settings;
  if (settings.limited_api && !description.has_limited_api) {
    settings.location.fail(fmt::format("{} cannot keep to the limited API of Python 3.{}; remove `limited-api`{}",
                                       description.name, oldest_python_minor,
                                       settings.is_module() ? "" : " from its users"));
  }
  if (!framework.version.empty() && release_need(settings, framework).first > framework.release()) {
    settings.location.fail(fmt::format("{} asks for a later release than the installed {} {}; lower it, or upgrade",
                                       description.stable_abi.version_define, description.name, framework.version));
  }
}

Strings UsedFrameworks::defines() const {
  Strings defines;
  for (const InstalledFramework* framework : all_) {
    append(defines, framework->description.defines);
    append(defines, framework->abi_defines);
    if (context_.toolchain.python().free_threaded) {
      append(defines, framework->description.free_threaded_defines);
    }
  }
  return defines;
}

CompileKeys UsedFrameworks::with_their_keys(const CompileKeys& keys) const {
  CompileKeys all = {.defines = defines()};
  for (const InstalledFramework* framework : all_) {
    append(all.flags, framework->description.flags);
    for (const auto& flag : framework->description.nvcc_flags) {
      // Projects undo these macros with -U, which nvcc does not order after -D.
      if (!flag.starts_with("-D") || !contains(keys.nvcc_flags, "-U" + flag.substr(2))) {
        all.nvcc_flags.push_back(flag);
      }
    }
  }
  all.add(keys);
  return all;
}

IncludeFolder UsedFrameworks::mount(const InstalledFramework& framework, const std::string& folder) const {
  const fs::path real = (fs::path(framework.site) / folder).lexically_normal();
  return {.path = context_.graph().add_mount("framework-" + flat_name(replace_all(folder, "..", "up")), real).name};
}

std::vector<IncludeFolder> UsedFrameworks::include_folders() const {
  std::vector<IncludeFolder> folders;
  for (const InstalledFramework* framework : all_) {
    for (const auto& folder : framework->include_dirs) {
      folders.push_back(mount(*framework, folder));
    }
  }
  return folders;
}

Strings UsedFrameworks::name_defines() const {
  Strings defines;
  for (const InstalledFramework* framework : all_) {
    if (const std::string& macro = framework->description.name_define;
        !macro.empty() && target_.settings->is_module()) {
      defines.push_back(macro + "=" + target_.name.substr(target_.name.rfind('.') + 1));
    }
  }
  return defines;
}

std::vector<OutputPath> UsedFrameworks::add_runtimes() const {
  std::vector<OutputPath> objects;
  for (const InstalledFramework* framework : all_) {
    const Framework::Runtime& runtime = framework->description.runtime;
    if (runtime.source.empty()) {
      continue;
    }
    CompileSettings settings = {.optimisation = CompileSettings::Optimisation::full,
                                .defines = defines(),
                                .is_generated = true,
                                .user_flags = runtime.flags};
    include_python(context_, context_.toolchain.compiler(Language::cxx), settings);
    for (const Strings* folders : {&framework->include_dirs, &runtime.include_dirs}) {
      for (const auto& folder : *folders) {
        settings.include_folders.push_back(mount(*framework, folder));
      }
    }
    // Macros of the C++ library and of the framework itself must be the same on both sides.
    const std::string& name = framework->description.name;
    for (const auto& define : target_.settings->defines) {
      if (matches_any(runtime.shared_defines, define)) {
        settings.defines.push_back(define);
      }
    }
    const std::string subject = name + "-runtime-" + digest_of_fields(settings.defines).substr(0, 8);
    const OutputPath object = object_path(context_, "frameworks/" + subject);
    if (!context_.graph().producer_of(object.text)) {
      const fs::path source = runtime.source;
      const std::string folder = mount(*framework, source.parent_path()).path;
      const Mount sources = {.name = folder, .folder = context_.graph().mounts().at(folder)};
      add_compile(context_, {.subject = subject,
                             .source = sources.at(source.filename()),
                             .object = object,
                             .settings = std::move(settings),
                             .demand = {.time = 100}});
    }
    objects.push_back(object);
  }
  return objects;
}

bool UsedFrameworks::registers_on_load() const {
  return std::ranges::any_of(all_, [](const auto* framework) { return framework->description.registers_on_load; });
}

std::string UsedFrameworks::import_check() const {
  std::string calls;
  for (const InstalledFramework* framework : all_) {
    const Framework& description = framework->description;
    if (!description.is_bound_to_release) {
      continue;
    }
    const ReleaseNeed need = release_need(*target_.settings, *framework);
    calls += fmt::format("require_release({}, {}, {}, ({}, {}), allows_later={})\n", quote(target_.name),
                         quote(module_of(description.version)), quote(description.version.variable), need.first.major,
                         need.first.minor, need.allows_later ? "True" : "False");
    const bool depends_on_major = framework->cuda_major != 0 || target_.has_source(SourceKind::cuda);
    if (!description.cuda.file.empty() && depends_on_major && !context_.manifest.allows_mixed_majors) {
      calls += fmt::format("require_major({}, {}, {}, {})\n", quote(target_.name), quote(module_of(description.cuda)),
                           quote(description.cuda.variable), context_.major());
    }
  }
  return calls.empty() ? calls : std::string(resources().at("bindings/tools/import_check.py")) + calls;
}

std::optional<WantedArchitectures> architectures_from_frameworks(Context& context) {
  for (const auto& name : frameworks_of(context.manifest, context.major())) {
    const Framework framework = read_framework(name, context.major());
    const std::string& variable = framework.architectures_variable;
    const Strings entries = architectures_from_list(variable.empty() ? "" : context.toolchain.variable(variable),
                                                    framework.architecture_names);
    if (!entries.empty()) {
      return WantedArchitectures{.entries = entries, .place = variable};
    }
  }
  return std::nullopt;
}

} // namespace orchestrate::rules
