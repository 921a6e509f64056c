#pragma once

#include "bindgen/scan/clang.hpp"

/// Finds the comments that speak of a declaration. They are returned as written, with their markers.
namespace orchestrate {

/// A Doxygen comment, or a plain one that touches the declaration.
std::string comment_of(CXCursor declaration);

/// For each parameter of a function, the comments beside it within the list, or "".
Strings parameter_comments(CXCursor function, const clang::TranslationUnit& unit);

} // namespace orchestrate
