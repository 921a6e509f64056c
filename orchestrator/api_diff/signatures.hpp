#pragma once

#include "support/text.hpp"

#include <nlohmann/json_fwd.hpp>

/// What a function of an `Api` looks like to its callers. A missing or mistyped key throws a json exception.
namespace orchestrate {

/// A string as it is, and any other value as JSON.
std::string text_of(const nlohmann::json& value);

/// Whether every value of one scalar type, such as "uint16", is also one of the other.
bool fits_within(const std::string& narrow, const std::string& wide);

/// Whether each call from Python that worked still does, and returns the same types.
bool keeps_python_calls(const nlohmann::json& before, const nlohmann::json& after);

/// As in "(size: uint64, name: string = None) -> (int)".
std::string python_signature(const nlohmann::json& function);

/// The C types, with every typedef resolved, so that a change behind one shows.
std::string resolved_signature(const nlohmann::json& function);

} // namespace orchestrate
