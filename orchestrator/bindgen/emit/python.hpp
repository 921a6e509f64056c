#pragma once

#include "bindgen/surface/module.hpp"

/// How a function reads in Python, for docstrings and stubs alike.
namespace orchestrate::emit {

/// "a", "b=None", ...: every parameter that can be passed. Python's syntax makes a required one
/// after an optional one show a default too, which is then `...`.
Strings signature_parameters(const surface::Function& function);

/// "name(a, b) -> (c, d)" for each way to call it by position, the shortest first.
Strings call_forms(const surface::Function& function);

/// Whether a Python number will do for the one value that it points to.
bool takes_number(const surface::Parameter& parameter);

/// A sentence on what a call returns, and on its short form if it has one; or "".
std::string describe_results(const surface::Function& function);

/// Joins the parts that are not empty, with blank lines between them.
std::string paragraphs(Strings parts);

} // namespace orchestrate::emit
