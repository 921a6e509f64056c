#pragma once

#include "bindgen/surface/model.hpp"

/// Python expressions that make a lowpp module's classes. `_definitions.py` evaluates them.
namespace orchestrate::emit {

struct Definition {
  std::string name;
  std::string source;
  /// Set for a struct.
  const model::Record* record = nullptr;
};

/// Everything that the module exports besides its C functions.
std::vector<Definition> definitions(const model::Library& library);

/// As `_fields.py` names it.
const char* field_kind_name(model::Field::Kind kind);

/// The lifetime, the result's type and the parameters', as `_interop.py` reads them.
std::string callback_description(const c::Type& function_type, const std::string& lifetime);

} // namespace orchestrate::emit
