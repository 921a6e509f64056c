#pragma once

#include "bindgen/model/annotations.hpp"

/// The keys of a function's rule that add to what the others have said: places, elements, outlives and writes.
namespace orchestrate::model {

/// An annotation that does not fit changes nothing.
Misfit add_to_parameter(const ParameterAnnotation& annotation, Parameter& parameter, const Function& function,
                        const Types& types);

} // namespace orchestrate::model
