#pragma once

#include "rules/modules.hpp"

/// Finds out from `#include` lines, with no preprocessor, whether a source uses pybind11.
namespace orchestrate {

struct Pybind11Use {
  /// Some `#include` leads to it, if perhaps under a condition.
  bool is_possible = false;
  /// One that is under no condition does.
  bool is_certain = false;
  /// And no macro is set before that one, so reading pybind11.h ahead of the source changes nothing.
  bool can_come_first = false;
  /// It may include orchestrate's casters, which call the runtime.
  bool may_use_casters = false;
};

/// Follows the source into the project's own headers.
Pybind11Use find_pybind11_use(Observer& observer, const Manifest& manifest, const Module& module,
                              const std::string& source);

/// Whether the module's `include-dirs` hold a copy of pybind11.
bool has_own_pybind11(Observer& observer, const Manifest& manifest, const Module& module);

/// Whether building the module may need the Python package.
bool may_need_pybind11(Observer& observer, const Manifest& manifest, const Module& module);

} // namespace orchestrate
