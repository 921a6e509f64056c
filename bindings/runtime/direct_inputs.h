// Converts the arguments of a direct call. Only direct.cpp includes this.
//
// Nothing here raises. False means "not this way", and the call starts again on the general path,
// which either converts the argument or says what is wrong. So whatever is taken here must give the
// same C value there; tests/runtime/test_direct.py compares the two.
#pragma once

#include "direct.h"
#include "memory.h"

namespace orchestrate::runtime {

/// Takes an int that is in range, None for a null pointer, or a float.
inline bool take_number(PyObject* object, const DirectCall::Input& input, Slot& slot) {
  if (ORCHESTRATE_LIKELY(quick_integer(object, input.scalar, slot))) {
    return true;
  }
  if (object == Py_None) {
    slot.pointer = nullptr;
    return input.takes_none;
  }
  if (!PyFloat_CheckExact(object) || !is_floating(input.scalar)) {
    return false;
  }
  slot.float64 = PyFloat_AsDouble(object);
  if (input.scalar == Scalar::float32) {
    slot.float32 = static_cast<float>(slot.float64);
    return !__builtin_isinf(slot.float32);
  }
  return true;
}

/// What `pack_kernel_arguments` makes, but on the stack, for a short tuple of ints and scalars.
class KernelTuple {
public:
  /// Points the slot to an array of pointers to copies of the items, which ends in null.
  bool take(PyObject* tuple, Slot& slot) {
    if (!PyTuple_CheckExact(tuple)) {
      return false;
    }
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > most_items) {
      return false;
    }
    for (Py_ssize_t i = 0; i < count; ++i) {
      pointers_[i] = &copies_[i];
      if (!copy_item(PyTuple_GetItem(tuple, i), copies_[i])) {
        return false;
      }
    }
    pointers_[count] = nullptr;
    slot.pointer = static_cast<void*>(pointers_);
    return true;
  }

private:
  static constexpr Py_ssize_t most_items = 24;

  union alignas(scalar_alignment) Copy {
    Slot slot;
    char bytes[least_kernel_argument_size];
  };

  /// Takes an int, or a buffer with no dimensions, as NumPy's and ctypes' numbers are.
  static bool copy_item(PyObject* item, Copy& copy) {
    memset(&copy, 0, sizeof copy);
    if (PyLong_CheckExact(item)) {
      return quick_integer(item, Scalar::int64, copy.slot);
    }
    Py_buffer view;
    if (!PyObject_CheckBuffer(item) || PyObject_GetBuffer(item, &view, PyBUF_ANY_CONTIGUOUS) < 0) {
      PyErr_Clear();
      return false;
    }
    const bool fits = view.ndim == 0 && static_cast<size_t>(view.len) <= sizeof copy;
    if (fits) {
      memcpy(copy.bytes, view.buf, view.len);
    }
    PyBuffer_Release(&view);
    return fits;
  }

  void* pointers_[most_items + 1];
  Copy copies_[most_items];
};

} // namespace orchestrate::runtime
