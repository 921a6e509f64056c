#pragma once

#include "support/text.hpp"

#include <nlohmann/json_fwd.hpp>

#include <map>

/// Guesses at a recipe from a library's description, which `emit::description` writes.
namespace orchestrate {

/// The first word that most function names share, or "".
std::string guess_prefix(const nlohmann::json& functions);

/// By section and C name, the Python names of declarations that would otherwise clash.
using Renames = std::map<std::string, std::map<std::string, std::string>>;

/// Guesses a recipe's keys from the description of a library that has none but `headers`. Returns
/// TOML to follow those in the library's table, with each guess marked in a comment.
std::string propose_recipe(const std::string& library, const nlohmann::json& description,
                           const std::string& stated_prefix, const Renames& renames);

} // namespace orchestrate
