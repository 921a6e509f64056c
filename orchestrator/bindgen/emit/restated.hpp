#pragma once

#include "bindgen/model/declarations.hpp"

namespace orchestrate::emit {

/// A C++ type that needs no header, and that has the size and is passed in the way of the given one. It stands in for
/// that where the header is C alone. A struct must be one that `Types::can_be_passed`.
std::string restated_type(const c::Type& type, const c::Declarations& declarations);

} // namespace orchestrate::emit
