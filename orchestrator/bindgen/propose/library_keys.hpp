#pragma once

#include "bindgen/model/library.hpp"
#include "bindgen/propose/entry.hpp"

/// Guesses at the keys that hold for a whole library.
namespace orchestrate::propose {

/// What most functions' names start with, or "". It is more than one word only where `header_stem`, or the names of the
/// types, have those words too: all functions may well go on with "Get".
std::string guess_prefix(const c::Declarations& declarations, const std::string& header_stem);

/// Of the enums with a member that means success, the one that most functions return, with its message function.
std::optional<Entry> guess_status(const model::Library& library);

/// The library's typedefs of `void*` that some function makes.
std::optional<Entry> guess_handles(const model::Library& library);

} // namespace orchestrate::propose
