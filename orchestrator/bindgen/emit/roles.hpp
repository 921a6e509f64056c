#pragma once

#include "bindgen/emit/handles.hpp"

namespace orchestrate::emit {

/// What a parameter is to a Python caller, in plain words: "host array of n handles; may be None".
std::string describe_role(const surface::Parameter& parameter, const surface::Function& owner, const Handles& handles);

} // namespace orchestrate::emit
