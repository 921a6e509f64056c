#pragma once

#include <string_view>

/// Messages for people. They all go to stderr, so that stdout holds results alone.
namespace orchestrate::log {

enum class Verbosity { quiet, normal, verbose };

void set_verbosity(Verbosity verbosity);
void detail(std::string_view message);
void info(std::string_view message);
void warning(std::string_view message);
void error(std::string_view message);
/// "error: ", in colour where that is shown.
std::string error_label();

/// Replaces the status line on a terminal, and does nothing elsewhere. Any message clears it.
void progress(std::string_view line);

} // namespace orchestrate::log
