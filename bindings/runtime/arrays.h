// Python objects as the memory that C pointers point to.
#pragma once

#include "scalars.h"
#include "scratch.h"

#include <orchestrate/region.h>

namespace orchestrate::runtime {

/// How the objects of a type tell their memory. `_arrays.py` has the same numbers.
enum class Form : uint8_t {
  other,          ///< by the buffer protocol, `__cuda_array_interface__` or `__dlpack__`, if at all
  address,        ///< an integer, or a wrapper of one
  narrow_integer, ///< a NumPy integer that is too small for an address
  number,         ///< any other NumPy or ctypes number, which is a buffer with no dimensions
  ctypes_pointer,
  ctypes_reference, ///< what `byref` makes
  masked,
  exchange, ///< by DLPack's table of C functions
  torch,    ///< the same, where nothing is read-only and a view may be conjugated
  cupy,
};

Form form_of(PyObject* object);

/// Whether an object is an address and nothing more.
inline bool is_address(PyObject* object) {
  const Form form = form_of(object);
  return form == Form::address || form == Form::narrow_integer || form == Form::ctypes_pointer ||
         form == Form::ctypes_reference;
}

/// The value of a ctypes pointer or `byref`. False, with no exception, for any other object.
bool read_ctypes_pointer(PyObject* object, void*& address);

/// Memory that is known to have no gaps.
inline Region dense_region(void* address, Py_ssize_t size, Element element, Place place) {
  return {address, size, size, size, element, place, false};
}

inline Region region_at(void* address) { return dense_region(address, unknown_size, raw_byte, Place::anywhere); }

/// Takes an address, None, a ctypes pointer, a buffer, a struct, or an array with `__cuda_array_interface__` or DLPack.
/// With `layout`, a buffer may have gaps; if any array has, that gets its axes for `_layouts.py`, borrowed.
bool to_region(PyObject* object, Scratch& scratch, Region& region, PyObject** layout = nullptr);

/// The same for a buffer's own memory, even if it is a ctypes pointer.
bool buffer_to_region(PyObject* object, Scratch& scratch, Region& region);

/// Takes a dense array whose memory needs nothing to hold it in place, and raises nothing.
bool quick_region(PyObject* object, Region& region);

/// `to_region`, where only the address matters.
inline bool to_address(PyObject* object, Scratch& scratch, Slot& slot) {
  Region region; // NOLINT(*-member-init): it is an output
  const bool found = to_region(object, scratch, region);
  slot.pointer = found ? region.address : nullptr;
  return found;
}

} // namespace orchestrate::runtime
