#include "toolchain/toolkit.hpp"

#include <fmt/core.h>

#include <charconv>

namespace orchestrate {
namespace {

#if defined(__aarch64__)
constexpr const char* target_folder = "targets/sbsa-linux";
#else
constexpr const char* target_folder = "targets/x86_64-linux";
#endif

int macro_value(const std::string& header, std::string_view name) {
  for (size_t at = header.find(name); at != std::string::npos; at = header.find(name, at + 1)) {
    const size_t start = header.rfind('\n', at) + 1;
    const Strings words = split(std::string_view(header).substr(start, header.find('\n', at) - start), "# \t\r");
    if (int value = 0; words.size() >= 3 && words[0] == "define" && words[1] == name) {
      std::from_chars(words[2].data(), words[2].data() + words[2].size(), value);
      return value;
    }
  }
  return 0;
}

void add_folder(Observer& observer, Strings& folders, const fs::path& folder) {
  const auto same = [&](const std::string& known) { return observer.real_path(known) == observer.real_path(folder); };
  if (observer.is_directory(folder) && std::ranges::none_of(folders, same)) {
    folders.push_back(folder);
  }
}

void add_tree(Observer& observer, Toolkit& toolkit, const fs::path& top) {
  for (const char* folder : {"include", "include/cccl", "nvvm/include"}) {
    add_folder(observer, toolkit.include_dirs, top / folder);
  }
  for (const char* folder : {"lib64", "lib", "nvvm/lib64"}) {
    add_folder(observer, toolkit.library_dirs, top / folder);
  }
}

/// Version 0 when `versioned_headers` holds no CUDA headers.
Toolkit begin_toolkit(Observer& observer, const fs::path& root, const char* layout, const fs::path& versioned_headers) {
  const int version = cuda_version_in(observer, versioned_headers);
  Toolkit toolkit = {root, layout, "", version / 1000, version % 1000 / 10, {}, {}, ""};
  // conda's nvcc finds its headers only when it is called as bin/nvcc.
  if (version && observer.kind(root / "bin/nvcc") == os::FileKind::executable) {
    toolkit.nvcc = root / "bin/nvcc";
  }
  return toolkit;
}

/// Wheels with a folder of their own (all of CUDA 12's, and NCCL and cuDNN later too) tell their
/// major only through the name of their dist-info.
void add_wheel_folders(Observer& observer, Toolkit& toolkit, const fs::path& nvidia) {
  for (const auto& folder : observer.list(nvidia)) {
    const std::string prefix = fmt::format("nvidia_{}_cu{}-", folder, toolkit.major);
    if (std::ranges::any_of(observer.list(nvidia.parent_path()),
                            [&](const auto& name) { return name.starts_with(prefix); })) {
      add_tree(observer, toolkit, nvidia / folder);
    }
  }
}

std::vector<Toolkit> inspect_wheels(Observer& observer, const fs::path& nvidia) {
  std::vector<Toolkit> found;
  for (const auto& folder : observer.list(nvidia)) {
    const bool shared_folder = matches("cu[0-9][0-9]", folder);
    if (shared_folder || folder == "cuda_runtime") {
      Toolkit toolkit =
          begin_toolkit(observer, shared_folder ? nvidia / folder : nvidia, "wheels", nvidia / folder / "include");
      if (toolkit.major) {
        add_tree(observer, toolkit, nvidia / folder);
        add_wheel_folders(observer, toolkit, nvidia);
        found.push_back(std::move(toolkit));
      }
    }
  }
  return found;
}

} // namespace

std::string Toolkit::version() const { return fmt::format("{}.{}", major, minor); }

Strings Toolkit::lacking(Observer& observer, const Strings& headers) const {
  Strings missing;
  for (const auto& header : headers) {
    if (std::ranges::none_of(include_dirs, [&](const fs::path& folder) { return observer.is_file(folder / header); })) {
      append_unique(missing, header);
    }
  }
  return missing;
}

fs::path wheel_library_folder(const std::string& name, int major) {
  const std::map<std::string, std::string> irregular = {
      {"cudart", "cuda_runtime"}, {"nvrtc", "cuda_nvrtc"}, {"cublasLt", "cublas"}};
  const std::string own = irregular.contains(name) ? irregular.at(name) : lower(name);
  return fs::path("nvidia") / (major == 12 || name == "nccl" || name == "cudnn" ? own : fmt::format("cu{}", major)) /
         "lib";
}

int cuda_version_in(Observer& observer, const fs::path& include_dir) {
  const int runtime = macro_value(observer.read(include_dir / "cuda_runtime_api.h").value_or(""), "CUDART_VERSION");
  return runtime ? runtime : macro_value(observer.read(include_dir / "cuda.h").value_or(""), "CUDA_VERSION");
}

std::vector<Toolkit> inspect_toolkit_root(Observer& observer, const fs::path& root) {
  if (!observer.is_directory(root)) {
    return {};
  }
  if (observer.is_directory(root / "nvidia")) {
    if (auto wheels = inspect_wheels(observer, root / "nvidia"); !wheels.empty()) {
      return wheels;
    }
  }
  if (root.filename() == "nvidia") {
    return inspect_wheels(observer, root);
  }

  const bool in_wheels = root.parent_path().filename() == "nvidia";
  const char* layout = in_wheels ? "wheels" : observer.is_directory(root / "conda-meta") ? "conda" : "system";
  for (const fs::path& top : {root / target_folder, root}) {
    Toolkit toolkit = begin_toolkit(observer, root, layout, top / "include");
    if (toolkit.major) {
      add_tree(observer, toolkit, top);
      add_tree(observer, toolkit, root);
      if (in_wheels) {
        add_wheel_folders(observer, toolkit, root.parent_path());
      }
      return {toolkit};
    }
  }
  return {};
}

} // namespace orchestrate
