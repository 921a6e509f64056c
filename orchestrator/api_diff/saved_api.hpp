#pragma once

#include "api_diff/api.hpp"
#include "support/os/files.hpp"

/// The file of `diff --save`. Users commit it, so every released version of it must stay readable:
///
///     {"format": "orchestrate-api", "format_version": 1,
///      "lines": {"<major>": {"toolkit_version": "12.9", "libraries": <Api::libraries>}}}
namespace orchestrate {

/// The file's text. Each declaration is on a line of its own, so that a change to it is one line in a review.
std::string write_apis(const std::vector<Api>& apis);

/// In the order of their majors. A file of another kind or a later version is a UsageError; what is
/// within `libraries` is not checked.
std::vector<Api> read_apis(const fs::path& file);

} // namespace orchestrate
