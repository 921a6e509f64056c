// The command lines of nvcc.

#include "toolchain/nvcc_dialect.hpp"

#include "toolchain/flags.hpp"
#include "toolchain/survey.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate {
namespace {

constexpr const char* lent_nvvm_folder = "nvvm";

/// The host compiler is given nvcc's translation of a source, which some of its flags do not suit. These undo them.
Strings undoing_unsuitable_flags(const Strings& argv) {
  // Each object names its device code with the same assembler label, and link-time optimisation would join them.
  Strings flags = {"-Xcompiler=-fno-lto"};
  // The translation and the toolkit's headers raise these whatever the source says.
  const std::string given = join(argv, " ");
  for (const char* warning :
       {"pedantic", "old-style-cast", "redundant-decls", "undef", "zero-as-null-pointer-constant"}) {
    if (matches(fmt::format("*-{0}*|*-W{0}*|*-Werror={0}*", warning), given)) {
      flags.push_back(fmt::format("-Xcompiler=-Wno-{}", warning));
    }
  }
  return flags;
}

const char* option_for(DeviceFormat format) {
  switch (format) {
  case DeviceFormat::object: break;
  case DeviceFormat::fatbin: return "-fatbin";
  case DeviceFormat::cubin: return "-cubin";
  case DeviceFormat::ptx: return "-ptx";
  case DeviceFormat::lto_ir: return "-ltoir";
  }
  return "-c";
}

bool names_standard(const std::string& flag) { return flag.starts_with("-std="); }

} // namespace

unsigned NvccDialect::architecture_count() const {
  std::set<std::string> architectures;
  for (const GpuTarget& target : device_.targets) {
    architectures.insert(target.architecture);
  }
  return std::max(1U, static_cast<unsigned>(architectures.size()));
}

bool NvccDialect::optimises_at_link() const {
  return device_.optimises_at_link && host_.configuration() == Configuration::release;
}

Strings NvccDialect::opening(Step step) const {
  const Strings& host = nvcc_.host.command;
  Strings argv = {nvcc_.path, "-ccbin", host[0], "-Xcompiler=-fPIC", "-Wno-deprecated-gpu-targets"};
  append(argv, through_nvcc({host.begin() + 1, host.end()}));
  for (const GpuTarget& target : device_.targets) {
    if (step == Step::compile_to_lto_ir) {
      // nvcc 12 insists on -dlto, which goes with no -gencode.
      append(argv, {"-dlto", "-arch=sm_" + target.architecture});
      continue;
    }
    const char* form = "sm";
    if (target.form == GpuTarget::Form::ptx) {
      form = "compute";
    } else if (step == Step::compile && optimises_at_link()) {
      // The device link makes the machine code from this.
      form = "lto";
    }
    argv.push_back(fmt::format("-gencode=arch=compute_{0},code={1}_{0}", target.architecture, form));
  }
  return argv;
}

Strings NvccDialect::debug_flags() const {
  if (host_.configuration() == Configuration::debug) {
    return {"-G"};
  }
  return {};
}

CompileCommands NvccDialect::compile(const CompileSettings& settings, const std::string& source,
                                     const std::string& output, DeviceFormat format) const {
  const bool is_lto_ir = format == DeviceFormat::lto_ir;
  Strings argv = opening(is_lto_ir ? Step::compile_to_lto_ir : Step::compile);
  Strings host_flags = host_.flags(settings);
  // nvcc takes one language standard, without GNU's extensions. The last one named is the user's.
  if (!device_.user_flags.names_standard) {
    argv.push_back(replace_all(*std::find_if(host_flags.rbegin(), host_flags.rend(), names_standard), "gnu++", "c++"));
  }
  std::erase_if(host_flags, names_standard);
  append(argv, through_nvcc(host_flags));
  if (!is_lto_ir) {
    append(argv, debug_flags());
  }
  if (device_.is_relocatable || is_lto_ir) {
    argv.emplace_back("-rdc=true");
  }
  append(argv, device_.user_flags.others);
  append(argv, undoing_unsuitable_flags(argv));

  // Launchers know only compiles to an object.
  const Strings survey = format == DeviceFormat::object ? survey_command(argv, source) : Strings();
  Strings for_editors = argv;
  append(for_editors, {"-c", source});
  append(argv, {"-MD", "-MF", Command::depfile, option_for(format), source, "-o", output});
  Command command = {.argv = std::move(argv),
                     .environment = host_.environment(),
                     .reports = Command::Reports::depfile,
                     .search_dirs = folders_searched(host_flags),
                     .search_path = {nvcc_.top()},
                     .survey = survey,
                     .key_option = "-Xcompiler=-frandom-seed=",
                     .threads_option = "--threads="};
  append(command.search_dirs, nvcc_.host.include_dirs);
  return {.command = std::move(command), .for_editors = std::move(for_editors), .host = &nvcc_.host};
}

std::string NvccDialect::place_for_nvvm() const {
  if (optimises_at_link() && !nvcc_.finds_nvvm) {
    return fmt::format("{}/lib64/libnvvm.so", lent_nvvm_folder);
  }
  return {};
}

Command NvccDialect::device_link(const Strings& inputs, const Strings& library_folders, const std::string& output,
                                 DeviceFormat format) const {
  Strings argv = opening(Step::device_link);
  append(argv, debug_flags());
  if (!place_for_nvvm().empty()) {
    // Given -dlto itself, nvcc would name its own folder to nvlink, and that one would win.
    argv.push_back(fmt::format("-Xnvlink=-dlto,-nvvmpath={}", lent_nvvm_folder));
  } else if (optimises_at_link()) {
    argv.emplace_back("-dlto");
  }
  append(argv, device_.user_flags.others);
  append(argv, undoing_unsuitable_flags(argv));
  for (const auto& folder : library_folders) {
    argv.push_back("-L" + folder);
  }
  if (format != DeviceFormat::object) {
    argv.emplace_back(option_for(format));
  }
  append(argv, {"-dlink", "-o", output});
  append(argv, inputs);
  return {.argv = std::move(argv), .environment = host_.environment(), .search_path = {nvcc_.top()}};
}

} // namespace orchestrate
