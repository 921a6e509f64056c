#pragma once

#include "support/text.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate::cli {

/// Guesses a recipe's keys from the description of a library that has none but `headers`. Returns
/// TOML to follow those in the library's table, with each guess marked in a comment.
std::string propose_recipe(const std::string& library, const nlohmann::json& description,
                           const std::string& stated_prefix);

} // namespace orchestrate::cli
