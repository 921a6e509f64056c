// The rules for .cu sources.

#include "rules/device_code.hpp"

#include "rules/libraries_to_link.hpp"

namespace orchestrate::rules {
namespace {

constexpr unsigned nvcc_memory_per_thread_mib = 2048;

NvccDialect nvcc_dialect(Context& context, const Extension& settings) {
  const Nvcc& nvcc = context.toolchain.nvcc(context.toolkit, settings.nvcc_flags);
  const Location& table = settings.location;
  const WantedArchitectures wanted = {.entries = settings.architectures,
                                      .place =
                                          fmt::format("{}:{}: {}.architectures", table.file, table.line, table.key)};
  DeviceSettings device = {.targets = context.toolchain.gpu_targets(nvcc, wanted),
                           .is_relocatable = settings.relocatable_device_code,
                           .user_flags = settings.nvcc_flags};
  return {nvcc, context.configuration, std::move(device)};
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
  Strings objects;
  for (const OutputPath& object : objects_) {
    action.inputs.emplace_back(object);
    objects.push_back(object.text);
  }
  Strings library_folders;
  if (const auto device_library = find_toolkit_library(context_, "cudadevrt")) {
    action.inputs.emplace_back(*device_library);
    library_folders.push_back(fs::path(device_library->text).parent_path());
  }
  action.work = dialect_.device_link(objects, library_folders, output.text);
  context_.graph().add(std::move(action));
  return output;
}

} // namespace orchestrate::rules
