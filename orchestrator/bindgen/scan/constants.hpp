#pragma once

#include "bindgen/model/declarations.hpp"
#include "bindgen/scan/clang.hpp"

/// The values of macros and of constant variables, as the compiler works them out.
namespace orchestrate {

/// Whether a macro's tokens (after its name) can stand in parentheses without derailing the parser.
bool could_be_expression(const Strings& tokens);

/// Source to follow the headers, which declares a few variables, the probes, for each name.
std::string probes_for(const Strings& names);

/// What the probes in a unit say of each name: its expansion, and its value or why that cannot be had exactly. A name
/// that is no constant has neither value nor problem.
std::vector<c::Macro> read_probes(const clang::TranslationUnit& unit, const Strings& names);

} // namespace orchestrate
