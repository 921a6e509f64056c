#pragma once

#include "bindgen/model/library.hpp"

/// The names by which programs call a function, and the symbols by which the loader finds it.
namespace orchestrate::model {

/// The functions of a header set that can be reached by name, with only their declarations and names set.
/// Those that cannot are appended to `skipped`.
std::vector<Function> public_functions(const c::Declarations& declarations, std::vector<Skipped>& skipped);

/// Decides which symbols stand for each function, and which ABI version to ask for. `variant` may be null.
void choose_lookups(Library& library, const c::Declarations* variant);

} // namespace orchestrate::model
