#pragma once

#include "bindgen/emit/table_source.hpp"

/// The statements that give new memory a value which only the compiler can work out.
namespace orchestrate::emit {

/// The name by which they know the memory. No header has a macro of that name.
inline constexpr const char* initialized_memory = "orchestrate_memory";

/// Empty for a struct that starts as zeros.
std::string initial_value_code(const model::Record& record, const model::Library& library, TableSource& source);

/// For a variable whose value is in the header.
std::string initial_value_code(const model::Variable& variable);

} // namespace orchestrate::emit
