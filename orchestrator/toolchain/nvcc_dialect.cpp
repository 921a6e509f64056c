// The command lines of nvcc.

#include "toolchain/nvcc_dialect.hpp"

#include "toolchain/flags.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate {
namespace {

/// nvcc splits the values of its options at commas.
std::string whole(const std::string& value) { return replace_all(value, ",", "\\,"); }

/// nvcc takes the preprocessor's flags itself, since the device side needs them too, and passes on the rest.
Strings through_nvcc(const Strings& host_flags) {
  Strings flags;
  for (const Flag& flag : parse_flags(host_flags)) {
    if (matches("-I|-D|-U|-std=c++*", flag.option)) {
      flags.push_back(flag.option + whole(flag.value));
    } else if (matches("-isystem|-include", flag.option)) {
      append(flags, {flag.option, whole(flag.value)});
    } else if (flag.option == "-iquote") {
      flags.push_back("-Xcompiler=-iquote" + whole(flag.value));
    } else {
      for (const auto& word : flag.words) {
        flags.push_back("-Xcompiler=" + whole(word));
      }
    }
  }
  return flags;
}

bool names_standard(const std::string& flag) { return flag.starts_with("-std="); }

} // namespace

unsigned NvccDialect::architecture_count() const {
  std::set<std::string> architectures;
  for (const GpuTarget& target : device_.targets) {
    architectures.insert(target.architecture);
  }
  return static_cast<unsigned>(architectures.size());
}

Strings NvccDialect::opening() const {
  const Strings& host = nvcc_.host.command;
  Strings argv = {nvcc_.path, "-ccbin", host[0], "-Xcompiler=-fPIC", "-Wno-deprecated-gpu-targets"};
  append(argv, through_nvcc({host.begin() + 1, host.end()}));
  for (const GpuTarget& target : device_.targets) {
    const char* const form = target.form == GpuTarget::Form::ptx ? "compute" : "sm";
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

Strings NvccDialect::user_flags() const {
  Strings flags = device_.user_flags;
  append(flags, nvcc_.flags);
  return flags;
}

CompileCommands NvccDialect::compile(const CompileSettings& settings, const std::string& source,
                                     const std::string& object) const {
  Strings argv = opening();
  Strings host_flags = host_.flags(settings);
  // nvcc takes one language standard, without GNU's extensions. The last one named is the user's.
  if (std::none_of(device_.user_flags.begin(), device_.user_flags.end(), names_standard)) {
    argv.push_back(replace_all(*std::find_if(host_flags.rbegin(), host_flags.rend(), names_standard), "gnu++", "c++"));
  }
  std::erase_if(host_flags, names_standard);
  append(argv, through_nvcc(host_flags));
  append(argv, debug_flags());
  if (device_.is_relocatable) {
    argv.emplace_back("-rdc=true");
  }
  append(argv, user_flags());

  Strings for_editors = argv;
  append(for_editors, {"-c", source});
  append(argv, {"-MD", "-MF", Command::depfile, "-c", source, "-o", object});
  Command command = {.argv = std::move(argv),
                     .environment = host_.environment(),
                     .reports = Command::Reports::depfile,
                     .search_dirs = folders_searched(host_flags),
                     .takes_launcher = true,
                     .threads_option = "--threads="};
  append(command.search_dirs, nvcc_.host.include_dirs);
  return {.command = std::move(command), .for_editors = std::move(for_editors)};
}

Command NvccDialect::device_link(const Strings& objects, const Strings& library_folders,
                                 const std::string& output) const {
  Strings argv = opening();
  append(argv, debug_flags());
  append(argv, user_flags());
  for (const auto& folder : library_folders) {
    argv.push_back("-L" + folder);
  }
  append(argv, {"-dlink", "-o", output});
  append(argv, objects);
  return {.argv = std::move(argv), .environment = host_.environment()};
}

} // namespace orchestrate
