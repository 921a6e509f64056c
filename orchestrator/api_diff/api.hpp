#pragma once

#include "manifest/platform.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

struct BuildOptions;

/// What a project's generated modules offer on one toolkit.
struct Api { // NOLINT(bugprone-exception-escape): moving a json value does not throw
  int major = 0;
  std::string toolkit_version;
  /// By name, the part of each library's description that callers depend on.
  nlohmann::json libraries;
  Platform platform = Platform::native();
};

/// One for each of `majors`, in that order. It scans the headers and compiles nothing. A toolkit named
/// in the options need not fit the line's pin.
std::vector<Api> describe_apis(const BuildOptions& options, const std::vector<int>& majors);

} // namespace orchestrate
