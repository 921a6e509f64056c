#pragma once

#include "bindgen/model/library.hpp"
#include "bindgen/propose/entry.hpp"

#include <map>

/// Guesses at a recipe's rules from the library as it is without them.
namespace orchestrate::propose {

/// By section, which is "function", "enum" or "struct", and then by C name.
using Renames = std::map<std::string, std::map<std::string, std::string>>;
/// By section.
using Rules = std::map<std::string, Entries>;

/// Rules for the declarations that no rule has spoken of. `renames` are the Python names of those that would clash.
Rules guess_rules(const model::Library& library, const Renames& renames);

} // namespace orchestrate::propose
