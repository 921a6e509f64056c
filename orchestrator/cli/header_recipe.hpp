#pragma once

#include "cli/commands.hpp"

namespace orchestrate::cli {

/// The tables that describe the library of `--header`, to follow `manifest_text`.
std::string header_recipe(const Arguments& arguments, const fs::path& root, const std::string& manifest_text,
                          const std::string& name);

} // namespace orchestrate::cli
