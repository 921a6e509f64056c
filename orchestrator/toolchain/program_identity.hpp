#pragma once

#include "engine/ingredient.hpp"
#include "engine/observer.hpp"

namespace orchestrate {

/// Adds the content of a program, and of the shared libraries that it loads. An empty path adds nothing.
void add_program_identity(Observer& observer, const std::string& program, Ingredients& identity);

} // namespace orchestrate
