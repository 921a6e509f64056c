#pragma once

#include "manifest/platform.hpp"

/// Finds the Python interpreter, and asks it about itself.
namespace orchestrate {

class Observer;

/// Python 3.11 is the oldest that is supported, and the version of the limited API that modules keep to.
inline constexpr int oldest_python_minor = 11;

/// The interpreter that modules are built for.
struct Python {
  std::string executable;
  int minor = 0;
  bool free_threaded = false;
  std::string include_dir;
  /// The ending of a module built for this interpreter alone.
  std::string extension_suffix;
  /// The ABI part of a wheel's tag, such as "cp313t".
  std::string abi_tag;
  /// sys.path.
  Strings path;
  /// Where it looks for .pth files.
  Strings site_folders;
  /// The files of the modules with which installed packages change how imports are found.
  Strings import_hooks;
  /// See `described_for` in target_python.hpp.
  Platform platform = Platform::native();
  /// The folder of another platform's packages, or "".
  std::string target_packages;

  /// Where packages are whose headers and libraries are particular to a platform.
  Strings platform_path() const { return platform.is_native() ? path : Strings{target_packages}; }
  /// The command that gives builds such a package.
  std::string command_to_add(const std::string& requirement) const;

  /// "3.13" or "3.13t".
  std::string version() const;
  /// A free-threaded build has no limited API, so there every module is for one interpreter alone.
  bool has_limited_api() const { return !free_threaded; }
};

/// "Py_LIMITED_API=...", for the oldest Python.
std::string limited_api_define();

/// Asks `chosen`, or else the active virtual environment's interpreter, or else python3.
Python probe_python(Observer& observer, const std::string& chosen);

/// Fails, naming the package to install, unless the interpreter can build extensions.
void require_python_headers(Observer& observer, const Python& python);

} // namespace orchestrate
