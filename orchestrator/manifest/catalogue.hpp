#pragma once

#include "manifest/document.hpp"

/// The catalogue's entries as TOML, before they are read as recipes. Other folders use manifest.hpp.
namespace orchestrate {

/// An entry serves every version of its library, so each of its rules is made optional, except those
/// that the user's table `overrides` restates.
Node catalogue_entry(const std::string& name, const Node& overrides = {});

/// The message for a name that has no entry.
std::string not_in_catalogue(const std::string& name);

} // namespace orchestrate
