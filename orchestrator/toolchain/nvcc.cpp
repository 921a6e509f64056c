#include "toolchain/nvcc.hpp"

#include "support/error.hpp"
#include "support/log.hpp"

namespace orchestrate {
namespace {

/// The number after `marker` in the toolkit's host_config.h, or 0.
int stated_limit(const std::string& header, std::string_view marker) {
  const size_t at = header.find(marker);
  return at == std::string::npos ? 0 : static_cast<int>(std::strtol(header.c_str() + at + marker.size(), nullptr, 10));
}

Strings native_architectures(Observer& observer, const Nvcc& nvcc) {
  const Strings argv = {fs::path(nvcc.path).parent_path() / "__nvcc_device_query"};
  const os::Outcome outcome = os::run({argv, "/", {{"LC_ALL", "C"}}});
  observer.remember_output(argv, "/", outcome);
  Strings found;
  for (const auto& word : split(outcome.out, ", \n")) {
    if (outcome.succeeded() && is_number(word)) {
      append_unique(found, word + "-real");
    }
  }
  if (found.empty()) {
    log::warning(fmt::format("no GPU answers, so 'native' means architecture {}", default_architecture));
  }
  return found.empty() ? Strings{default_architecture} : found;
}

/// Machine code for each, and PTX for the newest.
Strings every_architecture(const Nvcc& nvcc, bool majors_only) {
  Strings all;
  for (const auto& architecture : nvcc.architectures) {
    if (is_number(architecture) && (!majors_only || all.empty() || architecture.ends_with('0'))) {
      all.push_back(architecture + "-real");
    }
  }
  all.back() = replace_all(all.back(), "-real", "");
  return all;
}

} // namespace

Nvcc probe_nvcc(Observer& observer, const Toolkit& toolkit) {
  Nvcc nvcc = {toolkit.nvcc, toolkit.version(), {}, split_words(observer.variable("CUDAFLAGS")), {}, {}};
  const char* const variable = !observer.variable("CUDAHOSTCXX").empty()  ? "CUDAHOSTCXX"
                               : !observer.variable("NVCC_CCBIN").empty() ? "NVCC_CCBIN"
                                                                          : nullptr;
  nvcc.host = probe_compiler(observer, Language::cxx, variable);
  nvcc.identity = nvcc.host.identity;
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CUDAHOSTCXX", "INCLUDES",
                           "SYSTEM_INCLUDES", "PTXAS_FLAGS", "CUDAFE_FLAGS"}) {
    nvcc.identity.push_back({fmt::format("variable {}", name), observer.variable(name)});
  }
  const fs::path top = fs::path(observer.real_path(nvcc.path)).parent_path().parent_path();
  for (const char* part : {"bin/nvcc", "bin/nvcc.profile", "bin/cudafe++", "bin/ptxas", "bin/fatbinary", "bin/nvlink",
                           "nvvm/bin/cicc", "nvvm/libdevice/libdevice.10.bc"}) {
    nvcc.identity.push_back({"program " + fs::path(part).filename().string(), observer.digest(top / part), top / part});
  }

  // --list-gpu-arch leaves out the suffixed targets that the help names.
  const os::Outcome help = os::run({{nvcc.path, "--help"}, "/"});
  for (const auto& word : split(help.out, "'")) {
    if (matches("sm_[1-9]*", word) && is_identifier(word)) {
      append_unique(nvcc.architectures, word.substr(3));
    }
  }
  if (nvcc.architectures.empty()) {
    throw Error("{} does not work: it {}\n{}", nvcc.path, help.describe(), trim(help.err));
  }
  std::ranges::sort(nvcc.architectures, {}, [](const std::string& name) { return std::pair(std::stoi(name), name); });
  return nvcc;
}

void check_host_compiler(Observer& observer, const Toolkit& toolkit, const Nvcc& nvcc, const Strings& flags) {
  const std::string all_flags =
      join(flags, " ") + observer.variable("NVCC_PREPEND_FLAGS") + observer.variable("NVCC_APPEND_FLAGS");
  for (const auto& folder :
       all_flags.find("-allow-unsupported-compiler") == std::string::npos ? toolkit.include_dirs : Strings()) {
    const std::string header = observer.read(folder + "/crt/host_config.h").value_or("");
    const int newest = nvcc.host.is_clang ? stated_limit(header, "#if (__clang_major__ >=") - 1
                                          : stated_limit(header, "#if __GNUC__ >");
    if (newest > 0 && nvcc.host.major_version > newest) {
      throw Error("nvcc {0} supports {1} up to version {2}, but the host compiler is {3}.\nInstall {4}-{2} and set "
                  "CUDAHOSTCXX={4}-{2}, or use a newer toolkit. "
                  "To try anyway, add -allow-unsupported-compiler to `nvcc-flags`.",
                  nvcc.version, nvcc.host.is_clang ? "Clang" : "GCC", newest, nvcc.host.description,
                  nvcc.host.is_clang ? "clang++" : "g++");
    }
  }
}

Strings architecture_flags(Observer& observer, const Nvcc& nvcc, const Strings& wanted, const std::string& source) {
  Strings flags;
  for (const auto& word : wanted) {
    for (const auto& entry : word == "native"                       ? native_architectures(observer, nvcc)
                             : word == "all" || word == "all-major" ? every_architecture(nvcc, word != "all")
                                                                    : Strings{word}) {
      const std::string number = entry.substr(0, entry.find('-'));
      const std::string kind = entry.substr(number.size());
      if (!contains(nvcc.architectures, number) || !contains(Strings{"", "-real", "-virtual"}, kind)) {
        throw UsageError("{}: nvcc {} has no architecture '{}'. It has {}; -real or -virtual may follow, and native, "
                         "all and all-major work too.",
                         source, nvcc.version, entry, join(nvcc.architectures, ", "));
      }
      if (kind != "-virtual") {
        append_unique(flags, fmt::format("-gencode=arch=compute_{0},code=sm_{0}", number));
      }
      if (kind != "-real") {
        append_unique(flags, fmt::format("-gencode=arch=compute_{0},code=compute_{0}", number));
      }
    }
  }
  return flags;
}

} // namespace orchestrate
