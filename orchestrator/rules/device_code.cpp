// The rules for .cu sources.

#include "rules/device_code.hpp"

#include "rules/frameworks.hpp"
#include "rules/libraries_to_link.hpp"
#include "rules/user_flags.hpp"

namespace orchestrate::rules {
namespace {

constexpr unsigned nvcc_memory_per_thread_mib = 2048;

bool holds_one_architecture(DeviceFormat format) {
  return format != DeviceFormat::object && format != DeviceFormat::fatbin;
}

/// Variables choose the GPUs of one machine, but cannot move sources or files that are written for certain ones.
WantedArchitectures wanted_architectures(Context& context, const Target& target, const std::string& source,
                                         const CompileKeys& keys) {
  const Location& table = target.settings->location;
  const WantedArchitectures written = {
      .entries = architectures_from_list(join(keys.architectures, ";"), {}),
      .place = fmt::format("{}:{}: {}.architectures", table.file, table.line, table.key),
      .is_fixed = target.has_group_architectures(source) ||
                  (holds_one_architecture(device_format_of(target)) && !keys.architectures.empty())};
  return written.is_fixed ? written : architectures_from_frameworks(context).value_or(written);
}

/// Keeps the one form that such a file holds.
void narrow_to_one_architecture(const Target& target, std::vector<GpuTarget>& targets) {
  Strings architectures;
  for (const GpuTarget& each : targets) {
    append_unique(architectures, each.architecture);
  }
  if (architectures.size() > 1) {
    target.settings->location.fail(
        fmt::format("this kind of file holds one architecture, and {} were asked for; name one in `architectures`, or "
                    "make it a .fatbin",
                    join(architectures, ", ")));
  }
  if (!targets.empty()) {
    targets.resize(1);
    targets[0].form =
        device_format_of(target) == DeviceFormat::ptx ? GpuTarget::Form::ptx : GpuTarget::Form::machine_code;
  }
}

NvccDialect nvcc_dialect(Context& context, const Target& target, const std::string& source, const CompileKeys& keys,
                         const std::function<void(DeviceSettings&)>& adjust) {
  const TargetSettings& settings = *target.settings;
  // The toolkit was chosen before any step ran.
  if (context.toolkit_with_nvcc.nvcc.empty() && as_generated(source) && !context.toolkit.root.empty()) {
    settings.location.fail(fmt::format(
        "{} needs nvcc, which was not foreseen; add a pattern that ends in .cu to its step's `outputs`", source));
  }
  using enum Toolchain::NvccOutput;
  const Nvcc& nvcc = context.toolchain.nvcc(context.toolkit_with_nvcc, keys.nvcc_flags,
                                            device_format_of(target) == DeviceFormat::object ? objects : device_code);
  Strings words = with_project_paths(context, keys.nvcc_flags);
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
  WantedArchitectures wanted = wanted_architectures(context, target, source, keys);
  wanted.from_flags = flags.architectures;
  wanted.has_other_targets = flags.has_other_targets;
  DeviceSettings device = {.targets = context.toolchain.gpu_targets(nvcc, wanted),
                           .is_relocatable = flags.optimises_at_link ||
                                             flags.is_relocatable.value_or(settings.relocatable_device_code),
                           .optimises_at_link = flags.optimises_at_link,
                           .user_flags = std::move(flags)};
  if (holds_one_architecture(device_format_of(target))) {
    narrow_to_one_architecture(target, device.targets);
  }
  if (adjust) {
    adjust(device);
  }
  return {nvcc, context.configuration, std::move(device)};
}

SourcePath require_nvvm(Context& context, const Target& target) {
  const std::optional<SourcePath> file = find_library_of_nvcc(context, "nvvm");
  if (!file) {
    throw Error("{} needs libnvvm for -dlto, and the toolkit in {} lacks it; run `orchestrate toolkit install {} "
                "--nvcc --library nvvm`, or remove that flag",
                target.name, context.toolkit_with_nvcc.root.string(), context.major());
  }
  return *file;
}

} // namespace

void DeviceObjects::add(const DeviceObjects& more) {
  objects.insert(objects.end(), more.objects.begin(), more.objects.end());
  std::ranges::copy_if(more.targets, std::back_inserter(targets),
                       [&](const auto& each) { return !contains(targets, each); });
  is_relocatable = is_relocatable || more.is_relocatable;
  optimises_at_link = optimises_at_link || more.optimises_at_link;
}

DeviceCompiler::DeviceCompiler(Context& context, const Target& target, const std::string& source,
                               const CompileKeys& keys, const std::function<void(DeviceSettings&)>& adjust)
    : context_(context), target_(target), dialect_(nvcc_dialect(context, target, source, keys, adjust)) {}

DeviceObjects DeviceCompiler::add_compile(Compile compile, DeviceFormat format) const {
  compile.demand = {
      .time = 40, .most_threads = dialect_.architecture_count(), .memory_per_thread_mib = nvcc_memory_per_thread_mib};
  CompileCommands commands = dialect_.compile(compile.settings, compile.source.text(), compile.object.text, format);
  const DeviceSettings& device = dialect_.device();
  return {.objects = {rules::add_compile(context_, compile, std::move(commands), dialect_.nvcc().identity)},
          .targets = device.targets,
          .is_relocatable = device.is_relocatable,
          .optimises_at_link = device.optimises_at_link};
}

void DeviceCompiler::add_device_link(const std::vector<OutputPath>& objects, const OutputPath& output,
                                     DeviceFormat format) const {
  Action action = {.label = "device-link " + subject_of(target_),
                   .product = target_.name,
                   .ingredients = dialect_.nvcc().identity,
                   .outputs = {output},
                   .demand = {.time = 5}};
  Strings inputs;
  for (const OutputPath& object : objects) {
    action.inputs.emplace_back(object);
    inputs.push_back(object.text);
  }
  for (const SourcePath& file : find_static_inputs(context_, target_)) {
    action.inputs.emplace_back(file);
    inputs.push_back(file.text);
  }
  Strings library_folders;
  const auto find = format == DeviceFormat::object ? find_toolkit_library : find_library_of_nvcc;
  if (const auto device_library = find(context_, "cudadevrt")) {
    action.inputs.emplace_back(*device_library);
    library_folders.push_back(fs::path(device_library->text).parent_path());
  }
  if (const std::string place = dialect_.place_for_nvvm(); !place.empty()) {
    const SourcePath nvvm = require_nvvm(context_, target_);
    action.inputs.emplace_back(nvvm);
    action.offered.emplace(place, nvvm);
  }
  action.work = dialect_.device_link(inputs, library_folders, output.text, format);
  context_.graph().add(std::move(action));
}

void add_device_link(Context& context, const Target& target, const DeviceObjects& objects, const OutputPath& output,
                     DeviceFormat format) {
  const auto as_compiled = [&](DeviceSettings& device) {
    device.targets = objects.targets;
    device.optimises_at_link = objects.optimises_at_link;
  };
  DeviceCompiler(context, target, "", *target.settings, as_compiled).add_device_link(objects.objects, output, format);
}

DeviceFormat device_format_of(const Target& target) {
  using enum DeviceFormat;
  static const std::map<std::string, DeviceFormat> by_ending = {
      {".fatbin", fatbin}, {".cubin", cubin}, {".ptx", ptx}, {".ltoir", lto_ir}};
  const bool is_file = target.settings->kind == TargetSettings::Kind::device_code;
  return is_file ? by_ending.at(fs::path(target.name).extension()) : object;
}

} // namespace orchestrate::rules
