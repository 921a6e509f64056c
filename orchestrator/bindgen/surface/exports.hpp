#pragma once

#include "bindgen/surface/module.hpp"

/// A module has one namespace for what C keeps in several.
namespace orchestrate::surface {

/// Main names must not clash, or this throws NameClash. An alias whose name is taken is dropped, and such a
/// constant or variable keeps its C name. `check_status` and the dtype attributes are added where their names are free.
void settle_exports(Module& module);

} // namespace orchestrate::surface
