#pragma once

#include "rules/context.hpp"

#include <span>

/// Where libraries' headers are, and how they are read.
namespace orchestrate::rules {

/// The folders in which these libraries' headers are found, then the dependencies' and the toolkit's.
std::vector<IncludeFolder> library_include_folders(Context& context, std::span<const Recipe> libraries);

/// How generated code that includes a library's headers is compiled. The scanner reads them with the same settings.
CompileSettings library_settings(Context& context, const Recipe& recipe);

/// The steps whose files these libraries' headers may be, or include.
Strings steps_of_libraries(std::span<const Recipe> libraries);

/// Patterns for the files whose declarations are bound: by default the listed headers and whatever
/// they include from the project, apart from other libraries' headers.
Strings own_file_patterns(const Context& context, const Recipe& recipe);

} // namespace orchestrate::rules
