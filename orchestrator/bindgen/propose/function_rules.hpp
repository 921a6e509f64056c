#pragma once

#include "bindgen/model/library.hpp"

namespace orchestrate::propose {

/// The keys of one rule as TOML, such as `returns = ["size"]`, and what each rests on.
struct GuessedRule {
  Strings keys;
  Strings evidence;
};

/// Guesses what those pointers of a function are for that no rule explains.
GuessedRule guess_function_rule(const model::Function& function);

} // namespace orchestrate::propose
