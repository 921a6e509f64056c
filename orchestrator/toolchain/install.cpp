// Installs into a new folder, and then points the link `cu<major>` at it.

#include "toolchain/install.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/lock.hpp"
#include "toolchain/discovery.hpp"

namespace orchestrate {
namespace {

/// Both managers' package names are kept, so that a later call can use either.
constexpr const char* conda_list = "conda-packages.txt";
constexpr const char* pip_list = "pip-packages.txt";

Strings conda_packages(const InstallRequest& request) {
  // The CUDA runtime's headers include crt/*.h, which CUDA 12.0 and 12.1 ship with nvcc.
  const bool early = request.line.major == 12 && request.line.most_minor < 2;
  Strings packages = {"cuda-cudart-dev",
                      fmt::format("cuda-{}-dev_{}", early ? "nvcc" : "crt", request.platform.conda_name())};
  if (request.with_nvcc) {
    packages.emplace_back("cuda-nvcc-impl");
  }
  for (const auto& library : request.libraries) {
    append(packages, library.conda_packages);
  }
  return packages;
}

std::string find_conda(Observer& observer) {
  for (const std::string& name : {std::string("micromamba"), observer.variable("MAMBA_EXE"), std::string("mamba"),
                                  std::string("conda"), observer.variable("CONDA_EXE")}) {
    if (std::string path = observer.find_program(name); !path.empty()) {
      return path;
    }
  }
  return {};
}

Strings with_earlier(Strings packages, const fs::path& list) {
  append(packages, split(os::read_file(list).value_or(""), "\n"));
  std::ranges::sort(packages);
  packages.erase(std::unique(packages.begin(), packages.end()), packages.end());
  return packages;
}

Strings pip_install_command(const InstallRequest& request, const Strings& packages, const fs::path& root) {
  Strings argv = {request.python, "-m", "pip", "install", "--no-compile", "--only-binary=:all:", "--target", root};
  append(argv, pinned_requirements(packages, request.line));
  return argv;
}

Strings conda_create_command(const std::string& conda, const Line& line, const Strings& packages,
                             const fs::path& root) {
  Strings argv = {conda, "create", "--yes", "--quiet", "--prefix", root};
  append(argv, {"--override-channels", "--channel", "conda-forge"});
  argv.push_back((line.is_range() ? "cuda-version" : "cuda-version=") + line.text());
  append(argv, packages);
  return argv;
}

} // namespace

Strings pip_requirements(const InstallRequest& request) {
  Strings requirements = {"cuda-toolkit[cudart]", "cuda-toolkit[cccl]"};
  if (request.line.major == 12) {
    // The crt headers are in this wheel, which has no nvcc.
    requirements.emplace_back("cuda-toolkit[nvcc]");
  } else if (request.with_nvcc) {
    append(requirements, {"cuda-toolkit[nvcc]", "cuda-toolkit[crt]", "cuda-toolkit[nvvm]"});
  } else {
    requirements.emplace_back("cuda-toolkit[crt]");
  }
  for (const auto& library : request.libraries) {
    for (const auto& package : library.pip_packages) {
      append_unique(requirements, package);
    }
  }
  return requirements;
}

fs::path install_toolkit(Observer& observer, const InstallRequest& request) {
  const std::string major = std::to_string(request.line.major);
  const std::string conda = request.via == InstallRequest::Installer::pip ? "" : find_conda(observer);
  if (request.via == InstallRequest::Installer::conda && conda.empty()) {
    throw Error("none of micromamba, mamba and conda is in PATH; install one, or use --via pip");
  }
  const fs::path folder = user_toolkits_folder(observer);
  fs::path link = folder / ("cu" + major);
  const fs::path versions = folder / (".cu" + major);
  fs::create_directories(versions);
  // One lock for each major; `lock_byte` drops the two lowest bits.
  const auto lock = os::lock_byte(folder / ".lock", request.line.major * 4);

  const Strings for_conda = with_earlier(conda_packages(request), link / conda_list);
  const Strings for_pip = with_earlier(pip_requirements(request), link / pip_list);
  const fs::path attempt = os::make_unique_directory(versions);
  const fs::path root = attempt / "toolkit";
  const Strings argv = conda.empty() ? pip_install_command(request, for_pip, root)
                                     : conda_create_command(conda, request.line, for_conda, root);
  log::info(display_command(argv));
  if (const os::Outcome outcome = os::run({.argv = argv, .show_output = true}); !outcome.succeeded()) {
    fs::remove_all(attempt);
    throw Error("{}{} {}; nothing was changed. Mend the cause shown above, or try --via {}.", outcome.err, argv[0],
                outcome.describe(), conda.empty() ? "conda" : "pip");
  }
  os::write_file(root / conda_list, join(for_conda, "\n") + "\n");
  os::write_file(root / pip_list, join(for_pip, "\n") + "\n");
  fs::create_directory_symlink(root.lexically_relative(folder), attempt / "link");
  fs::rename(attempt / "link", link);
  for (const auto& other : fs::directory_iterator(versions)) {
    if (other.path() != attempt) {
      fs::remove_all(other);
    }
  }
  return link;
}

} // namespace orchestrate
