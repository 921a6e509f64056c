#pragma once

#include "bindgen/surface/classes.hpp"

/// The calling convention: what a Python caller passes, may leave out, and gets back.
namespace orchestrate::surface {

Function make_function(const model::Function& facts, const model::Library& library, const Naming& naming,
                       const ClassNames& classes);

/// The ways to call a function by position. Each leaves out what the one before it does, and more.
enum class CallForm {
  full,
  without_optional,
  without_results, ///< the pointers to one number that the function writes
  without_counts,  ///< those that the arrays tell
};

bool is_left_out(const Parameter& parameter, CallForm form);

/// The forms that differ from the one before them, with `full` first.
std::vector<CallForm> distinct_forms(const Function& function);

/// Whether the C result is among the values returned. It comes first.
bool returns_result(const Function& function);

/// The parameters whose values a call returns, in order.
std::vector<const Parameter*> returned_parameters(const Function& function, CallForm form);

} // namespace orchestrate::surface
