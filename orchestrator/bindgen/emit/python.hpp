#pragma once

#include "bindgen/emit/python_literals.hpp"
#include "bindgen/surface/model.hpp"

/// How the model reads in Python, for docstrings, stubs and descriptions alike.
namespace orchestrate::emit {

std::string python_constant(const model::Constant& constant);

/// "a", "b=None", ...: every parameter that can be passed. Python's syntax makes a required one
/// after an optional one show a default too, which is then `...`.
Strings signature_parameters(const model::Function& function);

/// The parameters whose values a call returns, when it leaves out all optional ones or none.
std::vector<const model::Parameter*> returned_parameters(const model::Function& function, bool short_form);

/// Whether the C result is among the values returned.
bool returns_result(const model::Function& function);

/// A sentence on what a call returns, and on its short form if it has one; or "".
std::string describe_results(const model::Function& function);

} // namespace orchestrate::emit
