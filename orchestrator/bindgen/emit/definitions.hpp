#pragma once

#include "bindgen/surface/module.hpp"

/// Python expressions that make a lowpp module's classes. `_definitions.py` evaluates them.
namespace orchestrate::emit {

struct Definition {
  std::string name;
  std::string source;
  /// Set for a struct.
  const model::Record* record = nullptr;
};

/// Everything that the module exports besides its C functions.
std::vector<Definition> definitions(const surface::Module& module);

} // namespace orchestrate::emit
