#pragma once

#include "build/workspace.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

/// What a project's generated modules offer on one toolkit.
struct Api { // NOLINT(bugprone-exception-escape): moving a json value does not throw
  int major = 0;
  std::string toolkit_version;
  /// By name, the part of each library's description that callers depend on.
  nlohmann::json libraries;
};

/// Scans the headers and compiles nothing. A toolkit named in the options need not fit the line's pin.
Api describe_api(const BuildOptions& options, int major);

/// The text of a saved description, with one declaration on each line.
std::string write_apis(const std::vector<Api>& apis);
std::vector<Api> read_apis(const fs::path& file);

} // namespace orchestrate
