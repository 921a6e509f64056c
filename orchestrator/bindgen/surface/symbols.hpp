#pragma once

#include "bindgen/surface/model.hpp"

#include <map>

namespace orchestrate::model {

/// The functions of a header set that can be reached by name, each with the name that C programs
/// use for it. Those that cannot are appended to `skipped`.
std::vector<Function> public_functions(const c::Declarations& declarations, std::vector<Skipped>& skipped);

/// Decides which symbols stand for each function, and which ABI version to ask for.
void plan_lookups(Library& library, const c::Declarations* variant);

} // namespace orchestrate::model
