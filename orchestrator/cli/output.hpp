#pragma once

#include "cli/commands.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

/// The printing that several commands share. Results go to stdout, and all else through `log`.
namespace orchestrate::cli {

using nlohmann::json;

void print_json(const json& document);

/// For a command whose result is one file.
void print_path(const CommonOptions& common, const std::string& path);

/// Prints rows with their columns aligned.
void print_table(const std::vector<Strings>& rows);

/// Logs each build's warnings and its summary line.
void summarise(const std::vector<Built>& builds);

} // namespace orchestrate::cli
