#pragma once

#include "bindgen/scan/clang.hpp"

/// What there is to know of a struct or union besides its fields.
namespace orchestrate {

std::vector<CXCursor> fields_of(CXType record);

bool has_default_constructor(CXCursor record);

/// Whether neither it nor any part of it has a destructor, a copying constructor or a virtual function.
bool is_plain_record(CXCursor record);

/// GCC has attributes that change a struct's bytes and that Clang passes over. Returns the problem, or "".
std::string attribute_unknown_to_libclang(CXCursor record, const clang::TranslationUnit& unit);

} // namespace orchestrate
