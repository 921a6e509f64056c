#pragma once

#include <map>
#include <string_view>

namespace orchestrate {

/// The files under bindings/ and stubs/, and the tool's own scripts and templates, by their path in the
/// repository. They are compiled into the program, so an installed copy needs nothing beside it.
const std::map<std::string_view, std::string_view>& resources();

} // namespace orchestrate
