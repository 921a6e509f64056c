#pragma once

#include "manifest/manifest.hpp"
#include "toolchain/python.hpp"

#include <nlohmann/json_fwd.hpp>

namespace orchestrate {

struct LineRequest {
  /// An editable is rebuilt for whichever release of a framework is installed.
  bool is_for_editable = false;
  /// In place of the manifest's, unless it is empty.
  std::string local_version;
};

/// The fields of Line in scripts/request.py: what one major's build adds to a wheel's metadata.
nlohmann::json describe_line(Observer& observer, const Python& python, const Manifest& manifest, int major,
                             const LineRequest& request);

} // namespace orchestrate
