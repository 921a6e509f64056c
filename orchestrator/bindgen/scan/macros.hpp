#pragma once

#include "bindgen/model/declarations.hpp"
#include "bindgen/scan/clang.hpp"

/// The values of macros, as the compiler works them out.
namespace orchestrate {

/// Whether a macro's tokens (after its name) can stand in parentheses without derailing the parser.
bool could_be_expression(const Strings& tokens);

/// Has the compiler expand and evaluate each macro in `candidates`, by parsing `source` again with
/// a few variables appended per macro. One that is no constant just leaves its variables invalid.
void evaluate_macros(const std::string& name, const std::string& source, Strings arguments,
                     const std::vector<c::Macro*>& candidates);

} // namespace orchestrate
