#pragma once

#include "rules/context.hpp"

namespace orchestrate::rules {

/// See `stand_in_graph`.
void add_stand_ins(Context& context);

} // namespace orchestrate::rules
