#pragma once

#include "rules/runtime.hpp"

namespace orchestrate::rules {

/// One library's three layers, with their stubs and declarations.
void add_bindings(Context& context, const Recipe& recipe, const Runtime& runtime);

} // namespace orchestrate::rules
