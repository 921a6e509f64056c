#pragma once

#include "support/text.hpp"

/// The make rules in which compilers list the files that they read.
namespace orchestrate {

/// The prerequisites of the first rule.
Strings parse_depfile(std::string_view text);

/// Escapes as GCC does. No form exists for a name with a line break, or one that ends in a backslash.
std::string write_depfile(const Strings& files);

} // namespace orchestrate
