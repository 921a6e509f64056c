#pragma once

#include "api_diff/api_changes.hpp"
#include "build/workspace.hpp"

/// The things that `diff` does. Each works on the lines that the options name, or else on all.
namespace orchestrate {

struct ApiComparison {
  struct Side {
    int major = 0;
    std::string toolkit_version;
    Platform platform = Platform::native();
  };

  Side before;
  Side after;
  std::vector<ApiChange> changes;

  size_t breaking_changes() const;
};

/// Compares two lines, or two toolkits of one line. Options that name anything else are a UsageError.
ApiComparison compare_lines_or_toolkits(const BuildOptions& options);

/// Compares one line on two platforms.
ApiComparison compare_platforms(const BuildOptions& before, const BuildOptions& after);

/// Compares each line in the file with what the project has now. A line that the project has dropped
/// counts as all removed, unless the options name lines. The platform is the file's, unless they name one.
std::vector<ApiComparison> compare_with_saved_api(BuildOptions options, const std::string& file);

/// Replaces the file. If the options name lines, the file's other lines are kept.
void save_api(const BuildOptions& options, const std::string& file);

} // namespace orchestrate
