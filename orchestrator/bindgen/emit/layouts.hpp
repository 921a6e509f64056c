#pragma once

#include "bindgen/emit/cxx.hpp"

namespace orchestrate::emit {

/// Has the compiler confirm the scanner's idea of each struct's layout.
void add_layout_checks(const model::Library& library, Module& module);

} // namespace orchestrate::emit
