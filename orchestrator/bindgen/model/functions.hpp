#pragma once

#include "bindgen/model/types.hpp"

/// Which functions are bound, and how they depend on each other.
namespace orchestrate::model {

/// Fills the library's `functions` with all but their look-ups, and lists the rest as skipped.
void add_functions(Library& library, Types& types, Usage& usage);

} // namespace orchestrate::model
