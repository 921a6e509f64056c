#pragma once

#include "support/text.hpp"

namespace orchestrate {

/// `Command::survey` for a compile whose program and flags are `argv`. GCC, Clang and nvcc all spell it alike.
/// It is empty if a flag may have a file read after preprocessing, where a survey stops.
Strings survey_command(Strings argv, const std::string& source);

} // namespace orchestrate
