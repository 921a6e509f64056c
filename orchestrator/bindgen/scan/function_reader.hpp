#pragma once

#include "bindgen/scan/types.hpp"

namespace orchestrate {

/// Reads a function's declaration, and what its body calls if the header defines it.
c::Function read_function(TypeReader& types, CXCursor cursor);

/// Reads a variable's declaration. The value of a constant one is worked out along with the macros'.
c::Variable read_variable(TypeReader& types, CXCursor cursor);

} // namespace orchestrate
