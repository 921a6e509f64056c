#pragma once

#include "rules/context.hpp"

namespace orchestrate::rules {

/// See `stand_in_graph`.
void add_stand_ins(Context& context);

/// The name of a library's stand-in: its soname, after its own name if an earlier one of `libraries` has that soname
/// too.
std::string stand_in_file(const Recipe& recipe, const std::vector<Recipe>& libraries);

} // namespace orchestrate::rules
