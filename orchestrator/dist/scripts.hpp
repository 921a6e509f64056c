#pragma once

#include "toolchain/python.hpp"

#include <nlohmann/json_fwd.hpp>

/// The bridge to the Python scripts in dist/scripts, which write and read archives and metadata.
namespace orchestrate {

/// Runs scripts/main.py and returns the fields of its answer. `request` has fields of Request in scripts/request.py;
/// the fields about the tool and its catalogue are added here.
Strings run_packaging_script(const Python& python, nlohmann::json request);

/// The scripts read no binary themselves. They run the tool with this hidden first argument and a list of files.
inline constexpr std::string_view describe_binaries_option = "--describe-binaries";

/// Their answer: a JSON array with the facts of each file, or null for one that is no shared library.
std::string describe_binaries(const Strings& files);

} // namespace orchestrate
