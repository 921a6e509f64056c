#pragma once

#include "build/workspace.hpp"

/// What the `stub` command makes: fake libraries, for tests with no GPU.
namespace orchestrate {

struct StandIn {
  std::string library;
  int major = 0;
  std::string path;
  /// The environment variable that makes the bindings load it.
  std::string variable;
  Platform platform = Platform::native();
};

/// Builds a stand-in for each named library, or for all, on each chosen major. They are copied to
/// `folder`, with the Python module that controls them, and returned in the order of their paths.
///
/// Several majors each get a `cu<major>` folder within it. Without `folder` it is always `stand-ins/cu<major>`,
/// with another platform's name between the two.
std::vector<StandIn> write_stand_ins(const BuildOptions& options, const Strings& libraries, const fs::path& folder);

} // namespace orchestrate
