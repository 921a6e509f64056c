#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace orchestrate {

/// JSON in which bytes that are no UTF-8 stay as they are, since a path may have any. Python gets the same path back
/// by decoding the whole text as it decodes file names.
std::string json_for_python(const nlohmann::json& value);

} // namespace orchestrate
