#pragma once

#include "bindgen/emit/table_source.hpp"

namespace orchestrate::emit {

/// Has the compiler confirm the scanner's idea of each struct's layout.
void add_layout_checks(const model::Library& library, TableSource& source);

} // namespace orchestrate::emit
