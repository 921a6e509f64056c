// Questions about a function's rows in the tables, which the direct and the general call must answer alike.
#pragma once

#include <orchestrate/tables.h>

namespace orchestrate::runtime {

using tables::Parameter;
using tables::Role;
namespace flag = tables::parameter_flag;

/// Whether every call must pass it.
inline bool is_required(const Parameter& parameter) { return !(parameter.flags & (flag::hidden | flag::optional)); }

/// Whether the function writes just one number, enum or handle there during the call, so that a Slot can hold it.
inline bool is_plain_output(const Parameter& parameter) {
  return parameter.role == Role::output && parameter.scalar != tables::Scalar::record && parameter.length == 0 &&
         !(parameter.flags & (flag::outlives | flag::points_to_count));
}

/// The integer type of a parameter that holds or points to a count.
inline tables::Scalar counter_scalar(const Parameter& parameter) {
  using tables::Scalar;
  if (parameter.scalar != Scalar::none) {
    return parameter.scalar;
  }
  // A plain pointer has only an element.
  const bool is_signed = parameter.element == tables::ElementKind::signed_integer;
  switch (parameter.unit) {
  case 1: return is_signed ? Scalar::int8 : Scalar::uint8;
  case 2: return is_signed ? Scalar::int16 : Scalar::uint16;
  case 4: return is_signed ? Scalar::int32 : Scalar::uint32;
  default: return is_signed ? Scalar::int64 : Scalar::uint64;
  }
}

/// Whether it points to handles or enums of some class. A classic handle then stands for its own storage, as `&handle`
/// does in C, and not for the address that it holds.
inline bool points_to_class(const Parameter& parameter) {
  return parameter.role != Role::value && parameter.type >= 0 && parameter.scalar != tables::Scalar::record;
}

inline bool has_length(const Parameter& parameter) {
  return parameter.count >= 0 || parameter.length > 0 || parameter.length_formula != 0;
}

inline bool releases_gil(const tables::Function& function) {
  return function.flags & tables::function_flag::release_gil;
}

inline bool checks_status(const tables::Function& function) {
  return function.flags & tables::function_flag::checks_status;
}

inline bool negative_fails(const tables::Function& function) {
  return function.flags & tables::function_flag::negative_fails;
}

inline bool has_stream(const tables::Function& function) { return function.flags & tables::function_flag::has_stream; }

inline bool releases_memory(const tables::Function& function) {
  return function.flags & tables::function_flag::releases_memory;
}

/// Whether a call starts or ends the library's use of memory that outlives calls.
inline bool affects_lifetimes(const tables::Function& function) {
  return function.flags & (tables::function_flag::retains_memory | tables::function_flag::releases_memory);
}

inline bool returns_tuple(const tables::Function& function) {
  return function.flags & tables::function_flag::returns_tuple;
}

/// Whether Python gets the C result. It gets a checked status only if the recipe allows some failures. A classic
/// tuple has the status in any case.
inline bool returns_result(const tables::Function& function) {
  if (checks_status(function)) {
    return function.allowed_count > 0 && !returns_tuple(function);
  }
  return function.result != tables::Scalar::none;
}

} // namespace orchestrate::runtime
