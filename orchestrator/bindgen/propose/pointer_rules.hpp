#pragma once

#include "support/text.hpp"

#include <nlohmann/json_fwd.hpp>

namespace orchestrate {

/// Guesses what a function's raw pointers are for. `parameters` is from the library's description.
/// Returns the keys of a function rule as TOML, such as `returns = ["size"]`.
Strings guess_pointer_rules(const std::string& c_name, const nlohmann::json& parameters);

} // namespace orchestrate
