#pragma once

#include "bindgen/emit/speller.hpp"
#include "bindgen/model/library.hpp"

/// What the cy layer's three files must agree on.
namespace orchestrate::emit {

/// What a function returns when it could not be loaded, where its type can hold that.
inline constexpr int loading_error = -42;

/// A function's name in the .pxd and among the capsules: its C name, unless Python has that as a keyword.
std::string capsule_key(const model::Function& function);

/// What the .pxd calls a function whose own name is kept for a signature that `cython-types` has changed.
std::string key_of_unchanged_signature(const model::Function& function);

/// The name of the function's capsules: its signature, with the changes that `cython-types` asks for.
std::string capsule_signature(const Speller& speller, const model::Function& function);

/// The type of a function as Cython writes it into a capsule's name.
std::string cython_signature(const Speller& speller, const c::Function& function);

} // namespace orchestrate::emit
