// The loader and cy layers: lazy loading.
#pragma once

#include "utils.h"

namespace orchestrate::runtime {

/// Lives as long as the process, like the library itself. Threads that race to fill it in all
/// store the same values.
struct Library {
  const tables::Loader* table;
  /// Null until the library is loaded. It is stored after `use_variant`, so whoever sees it sees that too.
  void* handle;
  /// Whether functions are found by their `variant` look-ups.
  bool use_variant;
};

/// Loads the library if need be. Needs the GIL.
void* resolve_slowly(Library& library, uint32_t index);

/// The address of a function. Needs the GIL.
inline void* resolve(Library& library, uint32_t index) {
  void* const address = __atomic_load_n(&library.table->addresses[index], __ATOMIC_ACQUIRE);
  if (address) {
    return address;
  }
  return resolve_slowly(library, index);
}

/// The state of a loader module, which must have `function_count` functions.
Library* library_of(PyObject* loader, uint32_t function_count);

bool start_loader(PyObject* module, const tables::Loader* table);
bool start_cy(PyObject* module, tables::Cy* table, PyObject* loader);

/// For `_internal.utils`.
extern PyMethodDef dynamic_library_functions[];

} // namespace orchestrate::runtime
