// The tuples that functions of the classic style return. They start with the status, if the library has one.
#pragma once

#include "lowpp.h"

namespace orchestrate::runtime {

/// A tuple with room for `count` values at its end. `status` is taken over, and may be null after a failure.
PyObject* start_tuple(PyObject* status, Py_ssize_t count);

/// The same for a function that has returned and not failed. `result` is its C result.
PyObject* start_tuple_of_call(const Callable& callable, const void* result, Py_ssize_t count);

/// The status, which is taken over, and None for each value that a success would have given.
PyObject* failure_tuple(const Callable& callable, PyObject* status);

/// If the pending exception is the module's own for a status, turns it into that tuple. Otherwise returns null.
PyObject* failure_tuple_for_exception(const Callable& callable);

} // namespace orchestrate::runtime
