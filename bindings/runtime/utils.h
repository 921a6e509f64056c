// The runtime is written against CPython's limited API, with no C++ library and no exceptions.
// A function that fails returns false or null with a Python exception set.
#pragma once

#include "api.h"

namespace orchestrate::runtime {

extern PyObject* function_not_found_error;
extern PyObject* library_not_found_error;

/// Calls a function of one of the Python modules beside this one. Work that runs once per class
/// or library is done there, where it costs no compile time. `format` builds the argument tuple.
PyObject* call_helper(const char* module, const char* function, const char* format, ...);

/// Raises TypeError with "expected <what>, not <the object's type>".
bool raise_expected(const char* what, PyObject* object);

template <typename Function> PyCFunction as_method(Function function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(function));
}

template <typename Function> PyType_Slot type_slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

template <typename Object> Object* allocate_object(PyObject* type) {
  return reinterpret_cast<Object*>(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0));
}

inline void free_object(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

/// Adds functions whose `self` is a capsule around `state`.
bool add_bound_functions(PyObject* module, PyMethodDef* methods, void* state);

template <typename State> State& bound_state(PyObject* self) {
  return *static_cast<State*>(PyCapsule_GetPointer(self, nullptr));
}

} // namespace orchestrate::runtime
