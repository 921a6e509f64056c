#pragma once

#include "support/os/process.hpp"

#include <set>

/// The only code that runs git for `plan` and `ci`.
namespace orchestrate {

/// The top of the work tree around a folder.
fs::path repository_top(const fs::path& folder);

/// A work tree, against the commit where its branch left a revision. Paths are relative to the top.
class History {
public:
  /// An unknown revision, or one that a shallow clone cannot reach, is a UsageError.
  History(const fs::path& folder, const std::string& revision);

  const fs::path top;
  const std::string base;

  /// Committed or not, and untracked files too. A rename gives both of its names.
  std::set<std::string> changed_files() const;
  /// Writes the base's files to `<scratch>/tree`, and returns that. The repository is not touched.
  fs::path export_base(const fs::path& scratch) const;
};

} // namespace orchestrate
