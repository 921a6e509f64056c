// The base of the classic style's handle classes. `_classic.py` has the rest.
#pragma once

#include "utils.h"

namespace orchestrate::runtime {

/// One integer or pointer, which the object holds or only views.
struct Handle {
  PyObject base;
  /// Points to `own`, unless the object is a view.
  void* place;
  tables::Slot own;
  tables::Scalar scalar;
};

/// The class of every handle class.
extern PyTypeObject* handle_metaclass;

inline bool is_handle_class(PyObject* object) { return Py_TYPE(object) == handle_metaclass; }

/// Null, with no exception, for any other object.
inline Handle* as_handle(PyObject* object) {
  return is_handle_class(reinterpret_cast<PyObject*>(Py_TYPE(object))) ? reinterpret_cast<Handle*>(object) : nullptr;
}

/// A handle with a copy of the value. The class is a generated one, and no subclass.
PyObject* new_handle(PyObject* type, const void* memory, tables::Scalar scalar);

bool add_handle_types(PyObject* module);

} // namespace orchestrate::runtime
