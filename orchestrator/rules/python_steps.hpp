#pragma once

#include "rules/context.hpp"
#include "rules/targets.hpp"

/// The steps that run in the target interpreter, through the scripts in bindings/tools.
namespace orchestrate::rules {

/// Publishes one file of bindings/tools.
LiteralPath publish_tool(Context& context, const std::string& name);

/// Translates a .pyx, and returns the generated C++ file.
OutputPath add_cythonize(Context& context, const Target& module, const std::string& source);

/// Writes each module's .pyi by importing it, unless the project has one. Call it once the rest of
/// `site/` is published.
void add_module_stubs(Context& context, const std::vector<Target>& targets);

} // namespace orchestrate::rules
