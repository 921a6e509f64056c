#pragma once

#include "bindgen/surface/module.hpp"

/// Python expressions that make a lowpp module's classes. `_definitions.py` evaluates them.
namespace orchestrate::emit {

struct Definition {
  std::string name;
  std::string source;
  /// Set for a struct.
  const model::Record* record = nullptr;
  /// Set for a variable whose value is in the header.
  const model::Variable* variable = nullptr;
};

/// Everything that the module exports besides its C functions and the variables in the library.
std::vector<Definition> definitions(const surface::Module& module);

/// The variables that lie in the library, as `_variables.py` reads them, or "" if there is none.
std::string library_variables(const surface::Module& module);

} // namespace orchestrate::emit
