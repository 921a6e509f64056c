// Strings and kernel arguments as C takes them, and what Python code may ask about memory.
#pragma once

#include "arrays.h"

namespace orchestrate::runtime {

/// Takes a str, bytes or path, and refuses an embedded NUL. It also takes a ctypes pointer that is not null.
bool to_text(PyObject* object, Scratch& scratch, Slot& slot);

/// The least that is stored for a kernel argument, padded with zeros. A scalar narrower than the
/// kernel's parameter then reads as zero-extended.
inline constexpr size_t least_kernel_argument_size = 16;

/// Copies each argument, and returns an array of pointers to the copies that ends in null.
void* pack_kernel_arguments(PyObject* sequence, Scratch& scratch);

/// Whether a real driver can be asked which memory a device reaches. Raises nothing.
bool has_driver();

/// For `_internal.utils`.
extern PyMethodDef memory_functions[];
bool add_region_reader(PyObject* module);

} // namespace orchestrate::runtime
