#pragma once

#include "bindgen/model/types.hpp"

/// The names that stand for values: macros, variables, and the members of enums that have no name.
namespace orchestrate::model {

/// Fills the library's `constants` and `variables`, once it has its functions, and lists the rest as skipped.
void add_constants_and_variables(Library& library, Types& types);

} // namespace orchestrate::model
