#pragma once

#include "rules/planner.hpp"

#include <span>

namespace orchestrate {

/// The headers that a toolkit must hold for these libraries: those that the project has no copy of.
Strings needed_toolkit_headers(Observer& observer, const Manifest& manifest, int major);

/// The flags with which these libraries' headers are found, then the dependencies' and the toolkit's.
Strings header_flags(const Planner& planner, std::span<const Recipe> libraries);

/// The shared runtime, and each library's three layers with their stubs and declarations.
void plan_bindings(Planner& planner);

/// `stand-ins/<soname>` for each library, and the Python module that controls them.
void plan_stand_ins(Planner& planner);

/// Each library's description, as the output that this function names. Nothing is compiled.
void plan_descriptions(Planner& planner);
std::string description_path(const std::string& library);

} // namespace orchestrate
