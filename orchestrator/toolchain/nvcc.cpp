// Probes nvcc, and resolves the architectures that a module is compiled for.

#include "toolchain/nvcc.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace orchestrate {
namespace {

/// Used when nothing names an architecture. Its PTX runs on every GPU that CUDA 13 supports.
constexpr const char* default_architecture = "75";

Compiler find_host_compiler(Observer& observer, const Compiler& cxx) {
  // These name a compiler for this machine.
  for (const char* variable : {"CUDAHOSTCXX", "NVCC_CCBIN"}) {
    if (cxx.platform.is_native() && !observer.variable(variable).empty()) {
      return probe_compiler(observer, {.variable = variable});
    }
  }
  return cxx;
}

Strings list_architectures(const std::string& nvcc) {
  // --list-gpu-arch leaves out the suffixed targets that the help names.
  const os::Outcome help = os::run({.argv = {nvcc, "--help"}, .directory = "/"});
  Strings architectures;
  for (const auto& word : split(help.out, "'")) {
    if (matches("sm_[1-9]*", word) && is_identifier(word)) {
      append_unique(architectures, word.substr(3));
    }
  }
  if (architectures.empty()) {
    throw Error("{} does not work: it {}\n{}", nvcc, help.describe(), trim(help.err));
  }
  std::sort(architectures.begin(), architectures.end(), [](const std::string& a, const std::string& b) {
    return std::pair(std::stoi(a), a) < std::pair(std::stoi(b), b);
  });
  return architectures;
}

/// What crt/host_config.h says of one family of compilers.
struct HostCompilerLimit {
  const char* family;
  const char* program;
  /// 0 or less if the header does not say.
  int newest_version;
};

HostCompilerLimit stated_limit(const std::string& header, Compiler::Family family) {
  const auto number_after = [&](std::string_view marker) {
    const size_t at = header.find(marker);
    return at == std::string::npos ? 0 : static_cast<int>(std::strtol(&header[at + marker.size()], nullptr, 10));
  };
  if (family == Compiler::Family::clang) {
    return {.family = "Clang", .program = "clang++", .newest_version = number_after("#if (__clang_major__ >=") - 1};
  }
  return {.family = "GCC", .program = "g++", .newest_version = number_after("#if __GNUC__ >")};
}

Strings native_architectures(Observer& observer, const Nvcc& nvcc) {
  const Strings argv = {fs::path(nvcc.path).parent_path() / "__nvcc_device_query"};
  const os::Outcome outcome = os::run({.argv = argv, .directory = "/", .environment = {{"LC_ALL", "C"}}});
  observer.remember_output(argv, "/", outcome);
  Strings found;
  for (const auto& word : split(outcome.out, ", \n")) {
    if (outcome.succeeded() && is_number(word)) {
      append_unique(found, word + "-real");
    }
  }
  if (found.empty()) {
    log::warning(fmt::format("no GPU answers, so 'native' means architecture {}", default_architecture));
    return {default_architecture};
  }
  return found;
}

/// Spells out "native", "all" and "all-major". The last two mean machine code for each, and PTX for the newest.
Strings expand_entry(Observer& observer, const Nvcc& nvcc, const std::string& entry) {
  if (entry == "native") {
    return native_architectures(observer, nvcc);
  }
  if (entry != "all" && entry != "all-major") {
    return {entry};
  }
  Strings entries;
  for (const auto& architecture : nvcc.architectures) {
    const bool starts_generation = entries.empty() || architecture.ends_with('0');
    if (is_number(architecture) && (entry == "all" || starts_generation)) {
      entries.push_back(architecture + "-real");
    }
  }
  entries.back() = replace_all(entries.back(), "-real", "");
  return entries;
}

void add_targets(const Nvcc& nvcc, const std::string& entry, const std::string& place,
                 std::vector<GpuTarget>& targets) {
  const auto add = [&](const GpuTarget& target) {
    if (!contains(targets, target)) {
      targets.push_back(target);
    }
  };
  const std::string architecture = entry.substr(0, entry.find('-'));
  const std::string suffix = entry.substr(architecture.size());
  if (!contains(nvcc.architectures, architecture) || !contains(Strings{"", "-real", "-virtual"}, suffix)) {
    throw UsageError("{}: nvcc {} has no architecture '{}'. It has {}; -real or -virtual may follow, and native, "
                     "all and all-major work too.",
                     place, nvcc.version, entry, join(nvcc.architectures, ", "));
  }
  if (suffix != "-virtual") {
    add({.architecture = architecture, .form = GpuTarget::Form::machine_code});
  }
  if (suffix != "-real") {
    add({.architecture = architecture, .form = GpuTarget::Form::ptx});
  }
}

} // namespace

Nvcc probe_nvcc(Observer& observer, const Toolkit& toolkit, const Compiler& cxx) {
  Nvcc nvcc = {.path = toolkit.nvcc,
               .version = toolkit.version(),
               .host = find_host_compiler(observer, cxx),
               .flags = split_words(observer.variable("CUDAFLAGS")),
               .architectures = list_architectures(toolkit.nvcc)};
  nvcc.identity = nvcc.host.identity;
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CUDAHOSTCXX", "INCLUDES",
                           "SYSTEM_INCLUDES", "PTXAS_FLAGS", "CUDAFE_FLAGS"}) {
    nvcc.identity.push_back(Ingredient::variable(name, observer.variable(name)));
  }
  const fs::path top = fs::path(observer.real_path(nvcc.path)).parent_path().parent_path();
  nvcc.finds_nvvm = observer.is_file(top / "nvvm/lib64/libnvvm.so");
  for (const char* part : {"bin/nvcc", "bin/nvcc.profile", "bin/cudafe++", "bin/ptxas", "bin/fatbinary", "bin/nvlink",
                           "nvvm/bin/cicc", "nvvm/libdevice/libdevice.10.bc"}) {
    nvcc.identity.push_back(Ingredient::program(top / part, observer.digest(top / part)));
  }
  return nvcc;
}

void check_host_compiler(Observer& observer, const Toolkit& toolkit, const Nvcc& nvcc, const Strings& flags) {
  const std::string all_flags = join(flags, " ") + join(nvcc.flags, " ") + observer.variable("NVCC_PREPEND_FLAGS") +
                                observer.variable("NVCC_APPEND_FLAGS");
  if (all_flags.find("-allow-unsupported-compiler") != std::string::npos) {
    return;
  }
  for (const auto& folder : toolkit.include_dirs) {
    const auto limit = stated_limit(observer.read(folder + "/crt/host_config.h").value_or(""), nvcc.host.family);
    if (limit.newest_version > 0 && nvcc.host.major_version > limit.newest_version) {
      throw Error("nvcc {0} supports {1} up to version {2}, but the host compiler is {3}.\nInstall {4}-{2} and set "
                  "CUDAHOSTCXX={4}-{2}, or use a newer toolkit. "
                  "To try anyway, add -allow-unsupported-compiler to `nvcc-flags`.",
                  nvcc.version, limit.family, limit.newest_version, nvcc.host.description, limit.program);
    }
  }
}

std::vector<GpuTarget> choose_gpu_targets(Observer& observer, const Nvcc& nvcc, WantedArchitectures wanted) {
  if (Strings chosen = split(observer.variable("CUDAARCHS"), ";, "); !chosen.empty() && !wanted.is_fixed) {
    wanted.entries = std::move(chosen);
    wanted.place = "CUDAARCHS";
  } else if (wanted.entries.empty() && wanted.from_flags.empty() && !wanted.has_other_targets) {
    wanted.entries = {default_architecture};
  }
  std::vector<GpuTarget> targets;
  const auto add = [&](const Strings& entries, const std::string& place) {
    for (const auto& written : entries) {
      for (const auto& entry : expand_entry(observer, nvcc, written)) {
        add_targets(nvcc, entry, place, targets);
      }
    }
  };
  add(wanted.entries, wanted.place);
  add(wanted.from_flags, "-gencode or -arch in `nvcc-flags` or CUDAFLAGS");
  return targets;
}

} // namespace orchestrate
