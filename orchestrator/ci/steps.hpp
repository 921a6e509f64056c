#pragma once

#include "build/build.hpp"

/// The steps of a generated workflow that depend on a project's manifest. They run anywhere.
namespace orchestrate {

enum class WorkflowStep {
  /// Installs what building and testing a line needs, its toolkit too, and runs each `prepare`.
  setup,
  /// These two build the line, and run its `test` or `gpu-test` against that build.
  test,
  gpu_test,
  /// Installs the line's wheel and its dependencies', imports every module, and runs `test`.
  wheel_test,
  /// Writes a script that does the same on a machine with no orchestrate; see wheel_test.py.
  export_test,
};

/// Runs a step on each chosen line. The wheels to test are in `wheels_folder`, or without it in the project's dist.
/// `export_test` writes into `output`.
void run_workflow_step(const BuildOptions& options, WorkflowStep step, const fs::path& wheels_folder,
                       const fs::path& output);

} // namespace orchestrate
