#pragma once

#include <map>
#include <string>

namespace orchestrate {

/// What `init --kernel` starts a project with.
struct KernelFiles {
  /// For pyproject.toml.
  std::string tables;
  /// By their paths in the project.
  std::map<std::string, std::string> sources;
};

/// It is a UsageError if the library's name is no identifier.
KernelFiles kernel_files(const std::string& library);

} // namespace orchestrate
