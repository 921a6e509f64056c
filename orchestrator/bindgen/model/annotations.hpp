#pragma once

#include "bindgen/model/types.hpp"

/// What each key of a function's rule says about a parameter.
namespace orchestrate::model {

/// Why an annotation does not fit, or nothing if it does.
using Misfit = std::optional<std::string>;

/// Applies the annotation to one of the function's parameters. One that does not fit changes nothing.
Misfit annotate_parameter(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                          Types& types);

} // namespace orchestrate::model
