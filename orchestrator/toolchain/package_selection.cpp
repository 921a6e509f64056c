// Knows NVIDIA's and conda-forge's names for the core of a toolkit, and merges a request with earlier installs.

#include "toolchain/package_selection.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

constexpr const char* conda_list = "conda-packages.txt";
constexpr const char* pip_list = "pip-packages.txt";
/// A line for each library: conda's packages, a '|', and pip's, with tabs between the names.
constexpr const char* headers_list = "header-packages.txt";

Strings lines_in(const fs::path& file) { return split(os::read_file(file).value_or(""), "\n"); }

std::string conda_crt_package(const InstallRequest& request) {
  // The CUDA runtime's headers include crt/*.h, which CUDA 12.0 and 12.1 ship with nvcc.
  const bool early = request.line.major == 12 && request.line.most_minor < 2;
  return fmt::format("cuda-{}-dev_{}", early ? "nvcc" : "crt", request.platform.conda_name());
}

PackageNames core_packages(const InstallRequest& request) {
  PackageNames core = {.conda = {"cuda-cudart-dev", conda_crt_package(request)},
                       .pip = {"cuda-toolkit[cudart]", "cuda-toolkit[cccl]"}};
  if (request.with_nvcc) {
    core.conda.emplace_back("cuda-nvcc-impl");
  }
  if (request.line.major == 12) {
    // The crt headers are in this wheel, which has no nvcc.
    core.pip.emplace_back("cuda-toolkit[nvcc]");
  } else if (request.with_nvcc) {
    append(core.pip, {"cuda-toolkit[nvcc]", "cuda-toolkit[crt]", "cuda-toolkit[nvvm]"});
  } else {
    core.pip.emplace_back("cuda-toolkit[crt]");
  }
  return core;
}

void merge_names(Strings& names, const Strings& more) {
  append(names, more);
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

void merge_packages(PackageNames& packages, const PackageNames& more) {
  merge_names(packages.conda, more.conda);
  merge_names(packages.pip, more.pip);
}

bool is_among(const PackageNames& library, const PackageNames& packages) {
  PackageNames merged = packages;
  merge_packages(merged, library);
  return merged == packages;
}

} // namespace

PackageSelection read_selection(const fs::path& root) {
  PackageSelection selection;
  merge_packages(selection.whole, {.conda = lines_in(root / conda_list), .pip = lines_in(root / pip_list)});
  for (const auto& line : lines_in(root / headers_list)) {
    if (const size_t bar = line.find('|'); bar != std::string::npos) {
      selection.headers_only.push_back(
          {.conda = split(line.substr(0, bar), "\t"), .pip = split(line.substr(bar + 1), "\t")});
    }
  }
  return selection;
}

void write_selection(const fs::path& root, const PackageSelection& selection) {
  os::write_file(root / conda_list, join(selection.whole.conda, "\n") + "\n");
  os::write_file(root / pip_list, join(selection.whole.pip, "\n") + "\n");
  std::string lines;
  for (const PackageNames& library : selection.headers_only) {
    lines += fmt::format("{}|{}\n", join(library.conda, "\t"), join(library.pip, "\t"));
  }
  os::write_file(root / headers_list, lines);
}

PackageSelection select_packages(const InstallRequest& request, PackageSelection earlier) {
  PackageSelection selection = std::move(earlier);
  if (!request.completes && (!request.headers_only || request.with_nvcc || !selection.whole.empty())) {
    merge_packages(selection.whole, core_packages(request));
  }
  for (const Recipe& recipe : request.libraries) {
    const PackageNames library = {.conda = recipe.conda_packages, .pip = recipe.pip_packages};
    if (!request.headers_only) {
      merge_packages(selection.whole, library);
    } else if (!contains(selection.headers_only, library)) {
      selection.headers_only.push_back(library);
    }
  }
  // Beside whole packages, headers can come from wheels alone.
  for (const PackageNames& library : selection.headers_only) {
    if (library.pip.empty() && !selection.whole.empty()) {
      merge_packages(selection.whole, library);
    }
  }
  std::erase_if(selection.headers_only,
                [&](const PackageNames& library) { return is_among(library, selection.whole); });
  return selection;
}

PackageNames core_header_packages(const InstallRequest& request) {
  const std::string platform = request.platform.conda_name();
  return {.conda = {"cuda-cudart-dev_" + platform, "cuda-cccl_" + platform, conda_crt_package(request)},
          .pip = core_packages(request).pip};
}

bool has_header_packages(const PackageNames& library) {
  // Of the libraries that are released apart from the toolkit, most have one package, or binaries in the `-dev` one.
  const auto is_in_toolkit = [](const std::string& name) { return name.starts_with("cuda-toolkit["); };
  const auto is_for_developers = [](const std::string& name) { return name.ends_with("-dev"); };
  return !library.conda.empty() && std::ranges::all_of(library.conda, is_for_developers) &&
         (std::ranges::all_of(library.pip, is_in_toolkit) || library.conda == Strings{"libcudnn-dev"});
}

Strings pip_requirements(const InstallRequest& request) {
  Strings requirements = request.completes ? Strings() : core_packages(request).pip;
  for (const auto& library : request.libraries) {
    for (const auto& package : library.pip_packages) {
      append_unique(requirements, package);
    }
  }
  return requirements;
}

int first_packaged_minor(const Recipe& library, int major) {
  const std::map<std::string, int> later_in_cuda_12 = {{"cuda-toolkit[nvfatbin]", 4}, {"cuda-toolkit[cufile]", 6}};
  int first = 0;
  for (const auto& [package, minor] : later_in_cuda_12) {
    if (major == 12 && contains(library.pip_packages, package)) {
      first = std::max(first, minor);
    }
  }
  return first;
}

} // namespace orchestrate
