// The loader and cy layers: lazy loading, and the only calls into the dynamic linker.
#pragma once

#include "utils.h"

namespace orchestrate::runtime {

/// Lives as long as the process, like the library itself. Threads that race to fill it in all
/// store the same values.
struct Library {
  const tables::Loader* table;
  void* handle;
  bool use_variant;
};

/// Loads the library if need be. Needs the GIL.
void* resolve_slowly(Library& library, uint32_t index);

inline void* resolve(Library& library, uint32_t index) {
  void* const address = __atomic_load_n(&library.table->addresses[index], __ATOMIC_ACQUIRE);
  return address ? address : resolve_slowly(library, index);
}

/// The state of a loader module, which must have `function_count` functions.
Library* library_of(PyObject* loader, uint32_t function_count);

bool start_loader(PyObject* module, const tables::Loader* table);
bool start_cy(PyObject* module, tables::Cy* table, PyObject* loader);

extern PyMethodDef dynamic_library_functions[];

} // namespace orchestrate::runtime
