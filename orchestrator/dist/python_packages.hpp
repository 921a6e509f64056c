#pragma once

#include <map>
#include <string_view>

namespace orchestrate {

/// The modules and licences of `packaging` and `pyproject-metadata`, by their path in an installation. The build
/// fetches them and compiles them in; see cmake/PythonPackages.cmake.
const std::map<std::string_view, std::string_view>& python_packages();

} // namespace orchestrate
