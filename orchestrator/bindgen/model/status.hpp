#pragma once

#include "bindgen/model/types.hpp"

/// The type by which a library's functions report failure.
namespace orchestrate::model {

/// False for every type if the recipe names none.
bool is_status(const c::Type& type, const DeclarationRules& rules);

/// The value of a status that the recipe names at `location`.
int64_t status_named(const std::string& name, const Location& location, const Types& types);

/// For a recipe with a `status`, once the library has its functions.
Status describe_status(const Library& library, Types& types);

} // namespace orchestrate::model
