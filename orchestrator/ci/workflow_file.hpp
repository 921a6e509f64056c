#pragma once

#include "manifest/monorepo.hpp"

namespace orchestrate {

/// The workflow in the repository, beside the one that the manifests give.
struct WorkflowFile {
  enum class State {
    current,
    missing,
    /// We wrote it, but it or a manifest has changed since.
    drifted,
    /// It lacks our notice, so it is the user's own.
    foreign,
  };

  fs::path path;
  State state = State::missing;
  /// What it should hold.
  std::string text;
  /// What to tell whoever writes it.
  Strings warnings;
};

/// Looks at `path`, or without it at the usual place. It writes nothing.
WorkflowFile inspect_workflow_file(const Monorepo& monorepo, const fs::path& path);

/// Writes the file unless it is current. A foreign one is a UsageError.
void update_workflow_file(const WorkflowFile& file);

} // namespace orchestrate
