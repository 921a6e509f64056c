#pragma once

#include "engine/observer.hpp"

namespace orchestrate {

struct Toolkit {
  fs::path root;
  /// "system", "conda" or "wheels".
  std::string layout;
  /// How it was found, such as "CUDA_HOME".
  std::string origin;
  int major = 0;
  int minor = 0;
  Strings include_dirs;
  /// Never a `stubs` folder.
  Strings library_dirs;
  /// Empty when there is none; bindings do not need it.
  std::string nvcc;

  std::string version() const;
  /// Those of `headers` that no include folder holds.
  Strings lacking(Observer& observer, const Strings& headers) const;
};

/// 1000 * major + 10 * minor, as the headers in a folder state it, or 0.
int cuda_version_in(Observer& observer, const fs::path& include_dir);

/// Where NVIDIA's wheels put the library of `-l<name>`, relative to site-packages.
fs::path wheel_library_folder(const std::string& name, int major);

/// The toolkits under one root: none, one, or, in a site-packages folder, one per major.
std::vector<Toolkit> inspect_toolkit_root(Observer& observer, const fs::path& root);

} // namespace orchestrate
