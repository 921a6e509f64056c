#pragma once

#include "support/os/process.hpp"
#include "toolchain/python.hpp"

/// Another platform's Python. Builds only describe it. `run` and `check` start one through Wine or qemu.
namespace orchestrate {

/// The interpreter of this machine still runs Cython and the steps, and lends its version and its headers. The names of
/// files and the packages to build against become the platform's.
Python described_for(Observer& observer, Python python, Platform platform);

/// "python3.dll" for the limited API, and otherwise "python312.dll" or "python313t.dll".
std::string python_dll(const Python& python, bool is_limited);

/// The module definition from which dlltool makes the import library of that DLL, given the text of Python's headers.
std::string python_dll_definition(const std::string& dll, const Strings& headers);

/// How this machine starts a Python of some platform.
struct Interpreter {
  Platform platform;
  Strings command;
  os::Variables environment;
  /// A folder of packages for it, or "".
  std::string packages;
};

/// What ORCHESTRATE_PYTHON_<platform> names, or else the one that was fetched. Without one, the Error says why.
Interpreter find_interpreter(Observer& observer, Platform platform);

/// Whether Wine or qemu can run a platform's programs here.
bool can_be_emulated(Platform platform);

/// A path of this machine as that platform's programs see it.
std::string path_as_seen_on(Platform platform, const std::string& path);

/// Fetches the platform's build of that Python's version from conda-forge, and returns its folder.
fs::path install_interpreter(const Python& python, Platform platform);

/// Adds to the platform's packages, and returns their folder.
fs::path install_target_packages(const Python& python, Platform platform, Strings requirements);

} // namespace orchestrate
