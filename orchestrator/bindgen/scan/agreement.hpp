#pragma once

#include "bindgen/model/declarations.hpp"

namespace orchestrate {

/// Nothing tells which of the two languages a library was compiled in. So this gives a `problem` to each struct, enum
/// and constant that differs between them, as an empty struct and `sizeof('a')` do.
void note_where_languages_differ(c::Declarations& in_cxx, const c::Declarations& in_c);

/// The same for what MSVC would lay out, number or call in another way than the compiler does.
void note_where_msvc_differs(c::Declarations& found, const c::Declarations& by_msvc);

} // namespace orchestrate
