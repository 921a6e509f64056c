#pragma once

#include "bindgen/model/types.hpp"

/// What can be told of a parameter that no rule names.
namespace orchestrate::model {

/// What the type alone says.
Parameter parameter_from_type(std::string name, const c::Type& type, Types& types);

/// Takes a pointer to memory for an output if the recipe's `infer` covers what it points to.
void guess_output(Parameter& parameter, const Function& function, Types& types);

/// Makes a pointer a `single` or an `array` of what it points to. If that cannot be bound, this changes nothing
/// and returns false.
bool point_to_values(Parameter& parameter, Parameter::Kind kind, Parameter::Direction direction, Types& types);

/// Whether a lower-case word, such as "get", is in the function's name. Where a rule gives the function a
/// `name`, that speaks for it.
bool name_has_word(const Function& function, const std::string& word, const Recipe& recipe);

} // namespace orchestrate::model
