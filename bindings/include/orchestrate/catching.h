// Keeps a C++ exception from ending the process. Only the module of a library that is built from a project's sources
// has this, since the runtime and all other modules are compiled without exceptions.
#pragma once

#include "tables.h"

#include <cstdio>
#include <exception>

namespace orchestrate::tables {

/// A Catcher.
inline bool call_and_catch(Thunk thunk, void* function, const Slot* arguments, void* result, Thrown& thrown) {
  try {
    thunk(function, arguments, result);
    return true;
  } catch (const std::exception& error) {
    std::snprintf(thrown.message, sizeof thrown.message, "%s", error.what());
  } catch (...) {
    // A thread that exits unwinds too, and must go on doing so.
    if (!std::current_exception()) {
      throw;
    }
    std::snprintf(thrown.message, sizeof thrown.message, "it threw something that is no std::exception");
  }
  return false;
}

} // namespace orchestrate::tables
