#pragma once

#include "manifest/framework.hpp"
#include "toolchain/python.hpp"

#include <optional>

/// Finds a framework among an interpreter's packages, by reading its files. Nothing is imported.
namespace orchestrate {

struct InstalledFramework {
  /// As it is in the installed release.
  Framework description;
  /// Empty where the description does not say how to find it.
  std::string version;
  /// 0 for a build without CUDA.
  int cuda_major = 0;
  /// The real folder that the description's paths start at.
  std::string site;
  /// Those of the layout that it has.
  Strings include_dirs;
  /// Those of the description's that it has.
  Strings libraries;
  Strings python_libraries;
  /// What its binaries were compiled with, and its users must be too.
  Strings abi_defines;

  Release release() const { return release_of(version); }
};

/// Nothing if the package is not installed. It is an Error if it is there, but not as it is described.
std::optional<InstalledFramework> find_framework(Observer& observer, const Python& python, const std::string& name,
                                                 int major);

/// Turns a list such as "8.0;9.0a+PTX" or "Ampere" into the notation of `architectures`.
Strings architectures_from_list(const std::string& list, const std::map<std::string, std::string>& names);

} // namespace orchestrate
