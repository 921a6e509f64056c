#pragma once

#include "bindgen/model/declarations.hpp"

#include <orchestrate/tables.h>

/// How C types are stored, in the terms of the generated tables.
namespace orchestrate::model {

using tables::Scalar;

/// `none` for void, and for a type that the tables cannot describe.
Scalar scalar_of(const c::Type& type);

/// As generated Python and JSON have it.
const char* name_of(Scalar scalar);

/// Whether a function type takes and returns nothing but numbers and pointers, as a callback must.
bool is_callback_type(const c::Type& function_type);

} // namespace orchestrate::model
