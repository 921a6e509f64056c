#pragma once

#include "bindgen/model/types.hpp"

/// What a function's parameters are.
namespace orchestrate::model {

/// Describes each parameter from its type, then from `infer`, then from the function's rules in order, and
/// last from its being another's length. A later annotation of a parameter replaces an earlier one.
/// Returns warnings.
Strings describe_parameters(Function& function, Types& types, Usage& usage);

} // namespace orchestrate::model
