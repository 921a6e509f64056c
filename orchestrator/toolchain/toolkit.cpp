// Recognises a toolkit from NVIDIA's installer, from conda or from NVIDIA's wheels, and reads its version.

#include "toolchain/toolkit.hpp"

#include "engine/observer.hpp"
#include "support/binary.hpp"
#include "toolchain/wheel_folders.hpp"

#include <fmt/core.h>

#include <charconv>

namespace orchestrate {
namespace {

/// The number that a header defines a macro as, or 0.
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

/// Version 0 when `versioned_headers` holds no CUDA headers.
Toolkit begin_toolkit(Observer& observer, const fs::path& root, Toolkit::Layout layout,
                      const fs::path& versioned_headers, Platform platform) {
  const int version = cuda_version_in(observer, versioned_headers);
  Toolkit toolkit = {
      .root = root, .layout = layout, .platform = platform, .major = version / 1000, .minor = version % 1000 / 10};
  // conda's nvcc finds its headers only when it is called as bin/nvcc.
  if (version && platform.is_native() && observer.kind(root / "bin/nvcc") == os::FileKind::executable) {
    toolkit.nvcc = root / "bin/nvcc";
  }
  return toolkit;
}

void add_wheel_folders(Observer& observer, Toolkit& toolkit, const fs::path& site) {
  for (const WheelFolder& folder : wheel_folders(observer, site, toolkit.major)) {
    toolkit.add_tree(observer, folder.path);
  }
}

void add_fetched_headers(Observer& observer, Toolkit& toolkit, const fs::path& installed) {
  if (const fs::path site = installed / Toolkit::wheel_headers_folder; observer.is_directory(site)) {
    add_wheel_folders(observer, toolkit, site);
  }
}

std::vector<Toolkit> inspect_wheels(Observer& observer, const fs::path& nvidia, Platform platform) {
  std::vector<Toolkit> found;
  for (const auto& folder : observer.list(nvidia)) {
    // From CUDA 13 on the wheels share one folder. Before, the one with the version's header stands for them all.
    const bool shared_folder = matches("cu[0-9][0-9]", folder);
    if (shared_folder || folder == "cuda_runtime") {
      Toolkit toolkit = begin_toolkit(observer, shared_folder ? nvidia / folder : nvidia, Toolkit::Layout::wheels,
                                      nvidia / folder / "include", platform);
      if (toolkit.major) {
        toolkit.add_tree(observer, nvidia / folder);
        add_wheel_folders(observer, toolkit, nvidia.parent_path());
        add_fetched_headers(observer, toolkit, nvidia.parent_path());
        found.push_back(std::move(toolkit));
      }
    }
  }
  return found;
}

std::optional<Platform> platform_of_runtime_wheel(Observer& observer, const fs::path& site) {
  for (const auto& record : observer.list(site)) {
    const std::string description =
        matches("nvidia_cuda_runtime*.dist-info", record) ? observer.read(site / record / "WHEEL").value_or("") : "";
    for (const Platform& platform : Platform::all()) {
      const std::string tag = platform.is_windows() ? platform.wheel_tag() : "linux*_" + platform.machine();
      if (matches("*Tag: *" + tag + "*", description)) {
        return platform;
      }
    }
  }
  return std::nullopt;
}

Toolkit::Layout layout_at(Observer& observer, const fs::path& root) {
  if (root.parent_path().filename() == "nvidia") {
    return Toolkit::Layout::wheels;
  }
  return observer.is_directory(root / "conda-meta") ? Toolkit::Layout::conda : Toolkit::Layout::system;
}

} // namespace

const char* Toolkit::layout_name() const {
  switch (layout) {
  case Layout::system: break;
  case Layout::conda: return "conda";
  case Layout::wheels: return "wheels";
  }
  return "system";
}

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

void Toolkit::add_tree(Observer& observer, const fs::path& top) {
  if (!observer.is_directory(top)) {
    return;
  }
  for (const char* folder : {"include", "include/cccl", "nvvm/include"}) {
    add_folder(observer, include_dirs, top / folder);
  }
  Strings folders;
  if (platform.is_windows()) {
    folders = dll_folders(platform);
    folders.emplace_back(platform.machine() == "x86_64" ? "lib/x64" : "lib/arm64");
  }
  append(folders, {"lib64", "lib", "nvvm/lib64"});
  for (const auto& folder : folders) {
    add_folder(observer, library_dirs, top / folder);
  }
}

Strings dll_folders(Platform platform) {
  if (platform.machine() == "x86_64") {
    return {"bin", "bin/x86_64", "bin/x64", "nvvm/bin"};
  }
  return {"bin", "bin/arm64"};
}

std::optional<Platform> platform_shown_by(Observer& observer, const Toolkit& toolkit) {
  if (toolkit.layout == Toolkit::Layout::wheels) {
    const fs::path nvidia = toolkit.root.filename() == "nvidia" ? toolkit.root : toolkit.root.parent_path();
    if (const auto platform = platform_of_runtime_wheel(observer, nvidia.parent_path())) {
      return platform;
    }
  }
  for (const fs::path folder : toolkit.library_dirs) {
    for (const auto& name : observer.list(folder)) {
      if (!matches("libcudart.so*|cudart64_*.dll", name)) {
        continue;
      }
      if (const auto runtime = binary::read_shared_library(folder / name)) {
        return Platform::of_triple(runtime->machine + (runtime->is_dll ? "-windows-gnu" : "-linux-gnu"));
      }
    }
  }
  return std::nullopt;
}

fs::path usual_wheel_folder(const std::string& link_name, int major) {
  const std::string folder = major == 12 ? lower(link_name) : fmt::format("cu{}", major);
  return fs::path("nvidia") / folder / "lib";
}

int cuda_version_in(Observer& observer, const fs::path& include_dir) {
  if (const int version =
          macro_value(observer.read(include_dir / "cuda_runtime_api.h").value_or(""), "CUDART_VERSION")) {
    return version;
  }
  return macro_value(observer.read(include_dir / "cuda.h").value_or(""), "CUDA_VERSION");
}

int cuda_major_in(Observer& observer, const fs::path& include_dir) {
  return cuda_version_in(observer, include_dir) / 1000;
}

std::vector<Toolkit> inspect_toolkit_root(Observer& observer, const fs::path& root, Platform platform) {
  if (!observer.is_directory(root)) {
    return {};
  }
  if (observer.is_directory(root / "nvidia")) {
    if (auto wheels = inspect_wheels(observer, root / "nvidia", platform); !wheels.empty()) {
      return wheels;
    }
  }
  if (root.filename() == "nvidia") {
    return inspect_wheels(observer, root, platform);
  }

  const Toolkit::Layout layout = layout_at(observer, root);
  for (const fs::path& top : {root / platform.toolkit_folder(), root}) {
    Toolkit toolkit = begin_toolkit(observer, root, layout, top / "include", platform);
    if (toolkit.major) {
      for (const fs::path& tree : {top, root, root / "extras/CUPTI"}) {
        toolkit.add_tree(observer, tree);
      }
      if (layout == Toolkit::Layout::wheels) {
        const fs::path site = root.parent_path().parent_path();
        add_wheel_folders(observer, toolkit, site);
        add_fetched_headers(observer, toolkit, site);
      } else {
        add_fetched_headers(observer, toolkit, root);
      }
      return {toolkit};
    }
  }
  return {};
}

} // namespace orchestrate
