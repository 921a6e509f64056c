// Questions about a function's rows in the tables, which the direct and the general call must answer alike.
#pragma once

#include <orchestrate/tables.h>

namespace orchestrate::runtime {

using tables::Parameter;
using tables::Role;
namespace flag = tables::parameter_flag;

/// Whether every call must pass it.
inline bool is_required(const Parameter& parameter) { return !(parameter.flags & (flag::hidden | flag::optional)); }

/// Whether the function writes just one number, enum or handle there, so that a Slot can hold it.
inline bool is_plain_output(const Parameter& parameter) {
  return parameter.role == Role::output && parameter.scalar != tables::Scalar::record && parameter.length == 0;
}

inline bool releases_gil(const tables::Function& function) {
  return function.flags & tables::function_flag::release_gil;
}

inline bool checks_status(const tables::Function& function) {
  return function.flags & tables::function_flag::checks_status;
}

/// Whether Python gets the C result. It gets a checked status only if the recipe allows some failures.
inline bool returns_result(const tables::Function& function) {
  if (checks_status(function)) {
    return function.allowed_count > 0;
  }
  return function.result != tables::Scalar::none;
}

} // namespace orchestrate::runtime
