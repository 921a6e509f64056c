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

/// Adds functions whose `self` is a capsule around `state`.
bool add_bound_functions(PyObject* module, PyMethodDef* methods, void* state);

template <typename State> State& bound_state(PyObject* self) {
  return *static_cast<State*>(PyCapsule_GetPointer(self, nullptr));
}

} // namespace orchestrate::runtime
