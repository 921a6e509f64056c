#pragma once

#include "bindgen/surface/module.hpp"

namespace orchestrate::surface {

/// Gives a function the classic calling convention, in which every call has the same form: the inputs are passed, the
/// outputs are returned after the status, and no count is worked out. The parameters must be those of C alone.
void make_classic(Function& function, bool library_has_status);

/// NVIDIA's classic modules keep parameters from hiding a few builtins.
std::string classic_parameter_name(const std::string& name);

} // namespace orchestrate::surface
