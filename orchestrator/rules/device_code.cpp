// The rules for .cu sources.

#include "rules/device_code.hpp"

#include "rules/libraries_to_link.hpp"
#include "rules/user_flags.hpp"

namespace orchestrate::rules {
namespace {

constexpr unsigned nvcc_memory_per_thread_mib = 2048;

NvccDialect nvcc_dialect(Context& context, const Extension& settings) {
  const Nvcc& nvcc = context.toolchain.nvcc(context.toolkit, settings.nvcc_flags);
  Strings words = with_project_paths(context, settings.nvcc_flags);
  append(words, with_project_paths(context, nvcc.flags));
  NvccFlags flags = read_nvcc_flags(words);
  const Location& table = settings.location;
  for (const auto& flag : flags.for_host_link) {
    append_unique(
        context.result.warnings,
        table.describe(fmt::format("nvcc does not link the module, so its flag '{}' does not reach that link; "
                                   "use `libraries`, `link-flags` or `cudart`",
                                   flag)));
  }
  const WantedArchitectures wanted = {.entries = settings.architectures,
                                      .place =
                                          fmt::format("{}:{}: {}.architectures", table.file, table.line, table.key),
                                      .from_flags = flags.architectures,
                                      .has_other_targets = flags.has_other_targets};
  DeviceSettings device = {.targets = context.toolchain.gpu_targets(nvcc, wanted),
                           .is_relocatable = flags.optimises_at_link ||
                                             flags.is_relocatable.value_or(settings.relocatable_device_code),
                           .optimises_at_link = flags.optimises_at_link,
                           .user_flags = std::move(flags)};
  return {nvcc, context.configuration, std::move(device)};
}

SourcePath require_nvvm(Context& context, const Module& module) {
  const std::optional<SourcePath> file = find_toolkit_library(context, "nvvm");
  if (!file) {
    throw Error("{} needs libnvvm for -dlto, and the toolkit in {} lacks it; run `orchestrate toolkit install {} "
                "--nvcc --library nvvm`, or remove that flag",
                module.name, context.toolkit.root.string(), context.major());
  }
  return *file;
}

} // namespace

DeviceCode::DeviceCode(Context& context, const Module& module)
    : context_(context), module_(module), dialect_(nvcc_dialect(context, *module.settings)) {}

OutputPath DeviceCode::add_compile(Compile compile) {
  compile.demand = {
      .time = 40, .most_threads = dialect_.architecture_count(), .memory_per_thread_mib = nvcc_memory_per_thread_mib};
  CompileCommands commands = dialect_.compile(compile.settings, compile.source.text(), compile.object.text);
  return objects_.emplace_back(rules::add_compile(context_, compile, std::move(commands), dialect_.nvcc().identity));
}

OutputPath DeviceCode::add_device_link(const OutputPath& output) {
  Action action = {.label = "device-link " + module_.name,
                   .product = module_.name,
                   .ingredients = dialect_.nvcc().identity,
                   .outputs = {output},
                   .demand = {.time = 5}};
  Strings inputs;
  for (const OutputPath& object : objects_) {
    action.inputs.emplace_back(object);
    inputs.push_back(object.text);
  }
  for (const SourcePath& file : find_static_inputs(context_, module_)) {
    action.inputs.emplace_back(file);
    inputs.push_back(file.text);
  }
  Strings library_folders;
  if (const auto device_library = find_toolkit_library(context_, "cudadevrt")) {
    action.inputs.emplace_back(*device_library);
    library_folders.push_back(fs::path(device_library->text).parent_path());
  }
  if (const std::string place = dialect_.place_for_nvvm(); !place.empty()) {
    const SourcePath nvvm = require_nvvm(context_, module_);
    action.inputs.emplace_back(nvvm);
    action.offered.emplace(place, nvvm);
  }
  action.work = dialect_.device_link(inputs, library_folders, output.text);
  context_.graph().add(std::move(action));
  return output;
}

} // namespace orchestrate::rules
