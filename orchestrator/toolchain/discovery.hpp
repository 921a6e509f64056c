#pragma once

#include "manifest/line.hpp"
#include "toolchain/toolkit.hpp"

#include <map>

/// Chooses a toolkit among those that this machine has.
namespace orchestrate {

struct ToolkitRequest {
  Line line;
  /// Headers that the toolkit must hold, or be completed with.
  Strings headers;
  /// For each header that a library's packages hold, the first minor for which they can be fetched.
  std::map<std::string, int> fetchable_since;
  /// Values of --toolkit. If there is any, one of them is the answer.
  Strings named;
  /// The interpreter's import path, for NVIDIA's wheels.
  Strings python_path;
  bool needs_nvcc = false;
  Platform platform = Platform::native();
};

/// The first toolkit that the line allows and that has the headers, or else the first that can be completed with
/// libraries from elsewhere. A named one is never passed over: if it does not fit, that is an error.
Toolkit find_toolkit(Observer& observer, const ToolkitRequest& request);

/// A toolkit that would serve if some libraries were fetched for it.
struct Shortfall {
  Toolkit toolkit;
  /// All that is not in the toolkit or the Python and conda environments, even if it was fetched before.
  Strings headers;
};

/// Nothing if some toolkit serves with no fetched additions, or if only a whole new one would help.
std::optional<Shortfall> find_shortfall(Observer& observer, const ToolkitRequest& request);

/// Whether --toolkit or the major's variable decides.
bool names_toolkit(Observer& observer, const ToolkitRequest& request);

/// Every toolkit in the searched places, in order of preference.
std::vector<Toolkit> list_toolkits(Observer& observer, const Strings& python_path,
                                   Platform platform = Platform::native());

/// Where `toolkit install` puts its toolkits, each as `cu<major>`. Another platform's are in a folder of its name.
fs::path user_toolkits_folder(Observer& observer, Platform platform = Platform::native());

/// Where it puts the libraries that complete other toolkits of that release.
fs::path additions_folder(Observer& observer, int major, int minor, Platform platform);

} // namespace orchestrate
