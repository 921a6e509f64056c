#pragma once

#include "bindgen/surface/classes.hpp"

namespace orchestrate::model {

/// Gives each of a function's parameters its Python name and role: from its type, then from
/// `infer`, then from the rules in order. A later word on a parameter replaces an earlier one.
void describe_parameters(Function& function, const std::vector<const FunctionRule*>& rules, const Recipe& recipe,
                         Classes& classes, Usage& usage);

/// Whether ctypes can stand behind a pointer to this function type.
bool can_call_back(const c::Type& function_type);

} // namespace orchestrate::model
