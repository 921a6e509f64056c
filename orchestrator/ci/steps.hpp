#pragma once

#include "build/build.hpp"

/// The steps of a generated workflow that depend on a project's manifest. They run anywhere.
namespace orchestrate {

/// Installs what building and testing one line needs, its toolkit too, and runs each `prepare`.
void set_up_line(const BuildOptions& options, int major);

/// Builds one line, and runs its `test` or `gpu-test` against that build.
void test_line(BuildOptions options, int major, bool on_gpu);

/// Installs the line's wheel and its dependencies' from `folder`, imports every module, and runs `test`.
void test_wheel(const BuildOptions& options, int major, const fs::path& folder);

} // namespace orchestrate
