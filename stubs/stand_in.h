// The fixed part of every stand-in library. stand_in.py installs the hook; with none, each function
// returns zero.
#pragma once

extern "C" {
/// `function` indexes the list below. The hook may overwrite the zeroed `result`.
void (*orchestrate_stand_in_hook)(int function, const void* const* arguments, void* result);

/// The functions with their parameters, as JSON.
const char* orchestrate_stand_in_functions();
}

namespace stand_in {

template <typename Result> Result report(int function, const void* const* arguments) {
  // Bytes, since a struct may have a const member or no constructor.
  alignas(Result) char result[sizeof(Result)] = {};
  if (orchestrate_stand_in_hook) {
    orchestrate_stand_in_hook(function, arguments, result);
  }
  return *reinterpret_cast<Result*>(result);
}

template <> inline void report<void>(int function, const void* const* arguments) { report<int>(function, arguments); }

} // namespace stand_in
