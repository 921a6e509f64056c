// A kernel's arguments in the form of NVIDIA's classic modules: a tuple of values, and a tuple of their ctypes types.
#pragma once

#include "forms.h"
#include "scalars.h"

namespace orchestrate::runtime {

/// No kernel argument is itself a tuple, so this form cannot be taken for two arguments.
inline bool is_typed_pair(PyObject* tuple) {
  return PyTuple_Size(tuple) == 2 && PyTuple_Check(PyTuple_GetItem(tuple, 0)) &&
         PyTuple_Check(PyTuple_GetItem(tuple, 1));
}

struct CtypeFacts {
  PyObject* type;
  /// `none` unless it is a number or a pointer.
  Scalar scalar;
};

inline ORCHESTRATE_UNSHARED RecentFacts<CtypeFacts> recent_ctypes;

__attribute__((cold, noinline)) inline Scalar learn_ctype(PyObject* type) {
  const Ref code(call_helper("_classic", "scalar_of_ctype", "(O)", type));
  if (!code) {
    PyErr_Clear();
    return Scalar::none;
  }
  const auto scalar = static_cast<Scalar>(PyLong_AsLong(code));
  recent_ctypes.add({type, scalar});
  return scalar;
}

/// Takes an int or a float for a type that holds it, and a handle with no type. The slot must start as zero. Raises
/// nothing; `_classic.typed_argument` takes the rest.
inline bool quick_typed_argument(PyObject* value, PyObject* type, Slot& slot) {
  if (type == Py_None) {
    const Handle* const handle = as_handle(value);
    slot.integer = handle ? load_integer(handle->place, handle->scalar) : 0;
    return handle != nullptr;
  }
  const CtypeFacts* const known = recent_ctypes.find(type);
  const Scalar scalar = known ? known->scalar : learn_ctype(type);
  if (!is_floating(scalar) || !PyFloat_CheckExact(value)) {
    return quick_integer(value, scalar, slot);
  }
  const double number = PyFloat_AsDouble(value);
  if (scalar == Scalar::float64) {
    slot.float64 = number;
    return true;
  }
  slot.float32 = static_cast<float>(number);
  return !__builtin_isinf(slot.float32);
}

} // namespace orchestrate::runtime
