#pragma once

#include "manifest/line.hpp"
#include "toolchain/toolkit.hpp"

/// Chooses a toolkit among those that this machine has.
namespace orchestrate {

struct ToolkitRequest {
  Line line;
  /// Headers that the toolkit itself must hold.
  Strings headers;
  /// Values of --toolkit. If there is any, one of them is the answer.
  Strings named;
  /// The interpreter's import path, for NVIDIA's wheels.
  Strings python_path;
  bool needs_nvcc = false;
  Platform platform = Platform::native();
};

/// The first toolkit that the line allows and that has the headers. A named one is never passed over:
/// if it does not fit, that is an error.
Toolkit find_toolkit(Observer& observer, const ToolkitRequest& request);

/// Whether --toolkit or the major's variable decides.
bool names_toolkit(Observer& observer, const ToolkitRequest& request);

/// Every toolkit in the searched places, in order of preference.
std::vector<Toolkit> list_toolkits(Observer& observer, const Strings& python_path);

/// Where `toolkit install` puts its toolkits, each as `cu<major>`.
fs::path user_toolkits_folder(Observer& observer);

} // namespace orchestrate
