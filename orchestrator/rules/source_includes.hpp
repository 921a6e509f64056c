#pragma once

#include "rules/targets.hpp"

/// Finds out from `#include` lines, with no preprocessor, which headers from outside the project a source uses.
namespace orchestrate {

inline constexpr const char* pybind11_header = "pybind11/pybind11.h";

struct SourceIncludes {
  /// Some `#include` leads to pybind11, if perhaps under a condition.
  bool may_use_pybind11 = false;
  /// One that is under no condition does.
  bool surely_uses_pybind11 = false;
  /// The headers that it includes under no condition and before it sets any macro. Reading one of them ahead of the
  /// source changes nothing. pybind11.h stands for each of that library's.
  Strings leading_headers;
  /// It may include orchestrate's casters, which call the runtime.
  bool may_use_casters = false;
};

/// Follows the source into the project's own headers. Nothing is known of a source that a step generates.
SourceIncludes find_includes(Observer& observer, const Manifest& manifest, const Target& target,
                             const std::string& source);

/// Whether the target's `include-dirs` hold a copy of pybind11, or a framework that it uses has one.
bool has_own_pybind11(Observer& observer, const Manifest& manifest, const Target& target);

/// Whether building the target may need the Python package.
bool may_need_pybind11(Observer& observer, const Manifest& manifest, const Target& target);

} // namespace orchestrate
