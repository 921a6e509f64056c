#pragma once

#include "rules/context.hpp"

/// What a build for another platform has in the place of that platform's Python: headers, and for Windows the import
/// library of its DLL. Both are made from the headers of this machine's interpreter.
namespace orchestrate::rules {

/// Where compiles find those headers.
inline constexpr const char* cross_python_folder = "generated/python";

/// By their paths, which start with `cross_python_folder`.
const std::map<std::string, Input>& cross_python_headers(Context& context);

/// Each of the two is made once.
OutputPath python_import_library(Context& context, bool is_limited);

} // namespace orchestrate::rules
