#pragma once

#include "api_diff/api_changes.hpp"
#include "build/workspace.hpp"

/// The three things that `diff` does. Each works on the lines that the options name, or else on all.
namespace orchestrate {

struct ApiComparison {
  struct Side {
    int major = 0;
    std::string toolkit_version;
  };

  Side before;
  Side after;
  std::vector<ApiChange> changes;

  size_t breaking_changes() const;
};

/// Compares two lines, or two toolkits of one line. Options that name anything else are a UsageError.
ApiComparison compare_lines_or_toolkits(const BuildOptions& options);

/// Compares each line in the file with what the project has now. A line that the project has dropped
/// counts as all removed, unless the options name lines.
std::vector<ApiComparison> compare_with_saved_api(const BuildOptions& options, const std::string& file);

/// Replaces the file. If the options name lines, the file's other lines are kept.
void save_api(const BuildOptions& options, const std::string& file);

} // namespace orchestrate
