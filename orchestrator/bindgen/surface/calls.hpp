#pragma once

#include "bindgen/surface/classes.hpp"

/// The calling convention: what a Python caller passes, may leave out, and gets back.
namespace orchestrate::surface {

Function make_function(const model::Function& facts, const Recipe& recipe, const Naming& naming,
                       const ClassNames& classes);

/// The two ends of the ways to call a function that has optional parameters.
enum class CallForm {
  full,     ///< with every optional parameter
  shortest, ///< with none
};

/// Whether the C result is among the values returned. It comes first.
bool returns_result(const Function& function);

/// The parameters whose values a call returns, in order.
std::vector<const Parameter*> returned_parameters(const Function& function, CallForm form);

} // namespace orchestrate::surface
