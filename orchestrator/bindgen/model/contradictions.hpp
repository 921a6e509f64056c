#pragma once

#include "bindgen/model/types.hpp"

/// Guesses that the header's own comments speak against.
namespace orchestrate::model {

/// Takes back each such output that `infer` made, since returning it would corrupt memory. A rule that is marked as a
/// guess still holds. Returns a warning for each of either kind.
Strings withdraw_contradicted_guesses(Function& function, Types& types);

} // namespace orchestrate::model
