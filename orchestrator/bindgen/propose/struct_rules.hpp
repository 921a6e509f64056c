#pragma once

#include "bindgen/model/library.hpp"
#include "bindgen/propose/function_rules.hpp"

#include <map>

namespace orchestrate::propose {

/// Finds the macros that initialise structs, and the fields that must hold a struct's size or version. The rules are
/// by C name, or under "*" where one serves every struct that has the field.
std::map<std::string, GuessedRule> guess_struct_rules(const model::Library& library);

} // namespace orchestrate::propose
