// Finds the project that the common options are about, and the platforms.

#include "cli/commands.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {

BuildOptions CommonOptions::project() const {
  const auto root = find_project(fs::current_path());
  if (!root) {
    throw UsageError("there is no {} in {} or above it; `orchestrate init` starts a project", manifest_file_name,
                     fs::current_path().string());
  }
  BuildOptions options = build;
  options.root = *root;
  return options;
}

std::vector<BuildOptions> CommonOptions::project_on_each_platform() const {
  return on_each_platform(project(), platforms);
}

BuildOptions CommonOptions::project_on_one_platform() const {
  const std::vector<BuildOptions> each = project_on_each_platform();
  if (each.size() != 1) {
    throw UsageError("this takes one platform, as in --platform {}", each.front().platform.name());
  }
  return each.front();
}

std::vector<BuildOptions> CommonOptions::each_platform() const {
  BuildOptions options = build;
  Observer observer;
  if (contains(platforms, "all")) {
    options.root = load_nearest_manifest(observer, fs::current_path(), Platform::native()).value_or(Manifest()).root;
  }
  return on_each_platform(options, platforms);
}

} // namespace orchestrate::cli
