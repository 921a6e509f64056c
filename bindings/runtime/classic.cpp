// Makes the tuples of the classic style. A general call that fails raises as in any style, so that all its steps end
// in one way, and the exception is then turned into the tuple.

#include "classic.h"

namespace orchestrate::runtime {

PyObject* start_tuple(PyObject* status, Py_ssize_t count) {
  Ref first(status);
  PyObject* const tuple = first ? PyTuple_New(1 + count) : nullptr;
  if (tuple) {
    PyTuple_SetItem(tuple, 0, first.release());
  }
  return tuple;
}

PyObject* start_tuple_of_call(const Callable& callable, const void* result, Py_ssize_t count) {
  Module& module = *callable.module;
  if (module.table->success_count == 0) {
    return PyTuple_New(count);
  }
  const int64_t status = checks_status(*callable.function) ? module.status_in(result) : module.table->statuses[0];
  return start_tuple(module.status_to_python(status), count);
}

PyObject* failure_tuple(const Callable& callable, PyObject* status) {
  Py_ssize_t count = returns_result(*callable.function) ? 1 : 0;
  for (int i = 0; i < callable.function->parameter_count; ++i) {
    const Parameter& parameter = callable.parameters[i];
    count += (parameter.flags & flag::hidden) || parameter.role == Role::update ? 1 : 0;
  }
  PyObject* const tuple = start_tuple(status, count);
  for (Py_ssize_t i = 1; tuple && i <= count; ++i) {
    PyTuple_SetItem(tuple, i, Py_NewRef(Py_None));
  }
  return tuple;
}

PyObject* failure_tuple_for_exception(const Callable& callable) {
  const Module& module = *callable.module;
  // If the class has not been made, it has not been raised.
  PyObject* const own_class = module.table->exception < 0
                                  ? nullptr
                                  : __atomic_load_n(&module.made[module.table->exception].object, __ATOMIC_ACQUIRE);
  if (!own_class || PyErr_Occurred() != own_class) {
    return nullptr;
  }
  PyObject* type = nullptr;
  PyObject* error = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &error, &traceback);
  const Ref owned_type(type);
  const Ref owned_error(error);
  const Ref owned_traceback(traceback);
  return failure_tuple(callable, PyObject_GetAttrString(error, "status"));
}

} // namespace orchestrate::runtime
