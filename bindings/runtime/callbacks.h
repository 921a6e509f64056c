// The way from C into a Python callable. `_callbacks.py` decides which callable an address stands for.
//
// ctypes cannot do this job: its closures enter Python even when it has ended, and cannot be freed
// from within their last call. Only utils.cpp includes this file.
#pragma once

#include "system.h"
#include "trampolines.h"

namespace orchestrate::runtime {
namespace callbacks {

/// A weak proxy of the function that maps a trampoline's address to (callable, scalar codes).
inline PyObject* find;
/// The callbacks that have begun and not returned.
inline int running;
/// The thread that is ending Python, or 0 before that.
inline unsigned long ending_thread;

inline PyObject* to_python(ArgumentReader& arguments, const Scalar* scalars, Py_ssize_t count) {
  Ref values(PyTuple_New(count));
  if (!values) {
    return nullptr;
  }
  for (Py_ssize_t i = 0; i < count; ++i) {
    PyObject* const value = from_any_scalar(arguments.next(scalars[i]), scalars[i], nullptr);
    if (!value || PyTuple_SetItem(values, i, value) < 0) {
      return nullptr;
    }
  }
  return values.release();
}

/// Needs the GIL.
inline bool call(void* trampoline, ArgumentReader& arguments, Slot& result) {
  const Ref entry(PyObject_CallFunction(__atomic_load_n(&find, __ATOMIC_ACQUIRE), "K", trampoline));
  if (!entry && PyErr_ExceptionMatches(PyExc_ReferenceError)) { // Python is ending, and has freed the callables
    PyErr_Clear();
    return true;
  }
  PyObject* function = nullptr;
  const Scalar* scalars = nullptr;
  Py_ssize_t count = 0;
  if (!entry || !PyArg_ParseTuple(entry, "Oy#", &function, &scalars, &count)) {
    return false;
  }
  const Ref values(to_python(arguments, scalars + 1, count - 1));
  const Ref returned(values ? PyObject_CallObject(function, values) : nullptr);
  return returned && (scalars[0] == Scalar::none || to_scalar(returned, scalars[0], result));
}

/// Once Python is ending it stops any other thread that asks for the GIL, and later there is no GIL at all.
inline bool may_enter_python() {
  const unsigned long ending = __atomic_load_n(&ending_thread, __ATOMIC_SEQ_CST);
  if (ending == 0) {
    return Py_IsInitialized() != 0;
  }
  return ending == PyThread_get_thread_ident() && PyGILState_GetThisThreadState() != nullptr;
}

inline int64_t enter(void* trampoline, ArgumentReader arguments) {
  Slot result = {};
  // Counted before the test, so that the ending thread either waits for this call or is seen by it.
  __atomic_add_fetch(&running, 1, __ATOMIC_SEQ_CST);
  if (may_enter_python()) {
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (!call(trampoline, arguments, result)) {
      result.integer = 0;
      PyErr_WriteUnraisable(nullptr);
    }
    PyGILState_Release(gil);
  }
  __atomic_sub_fetch(&running, 1, __ATOMIC_SEQ_CST);
  return result.integer;
}

/// _make_trampolines(find) -> (start, stop, step), the range of their addresses.
inline PyObject* make_trampolines(PyObject* /*module*/, PyObject* finder) {
  const Trampoline code;
  constexpr size_t size = 2048 * sizeof code;
  char* const memory = system::allocate_pages(size);
  if (!memory) {
    return PyErr_NoMemory();
  }
  for (size_t offset = 0; offset < size; offset += sizeof code) {
    memcpy(memory + offset, &code, sizeof code);
  }
  if (!system::make_executable(memory, size)) {
    PyErr_SetString(PyExc_OSError, "this process may not make code for a callback; pass a ctypes function");
    system::free_pages(memory, size);
    return nullptr;
  }
  // The one before is not released, as another thread may be calling it.
  __atomic_store_n(&find, Py_NewRef(finder), __ATOMIC_RELEASE);
  return Py_BuildValue("KKn", memory, memory + size, sizeof code);
}

/// _stop_callbacks() -> how many are still running. From now on they run only on this thread.
inline PyObject* stop(PyObject* /*module*/, PyObject* /*unused*/) {
  __atomic_store_n(&ending_thread, PyThread_get_thread_ident(), __ATOMIC_SEQ_CST);
  return PyLong_FromLong(__atomic_load_n(&running, __ATOMIC_SEQ_CST));
}

inline void release_guard(PyObject* capsule) {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  auto* const function = static_cast<PyObject*>(PyCapsule_GetPointer(capsule, nullptr));
  if (type) {
    Py_DecRef(PyObject_CallNoArgs(function));
  }
  Py_DecRef(function);
  PyErr_Restore(type, value, traceback);
}

/// _call_if_released_by_error(function) -> an object that calls it if it is freed while an exception is set.
/// A `__del__` method is not shown that exception.
inline PyObject* make_guard(PyObject* /*module*/, PyObject* function) {
  PyObject* const capsule = PyCapsule_New(function, nullptr, release_guard);
  if (capsule) {
    Py_IncRef(function);
  }
  return capsule;
}

} // namespace callbacks

/// For `_internal.utils`.
inline PyMethodDef callback_functions[] = {
    {"_make_trampolines", callbacks::make_trampolines, METH_O, nullptr},
    {"_stop_callbacks", callbacks::stop, METH_NOARGS, nullptr},
    {"_call_if_released_by_error", callbacks::make_guard, METH_O, nullptr},
    {nullptr, nullptr, 0, nullptr},
};

} // namespace orchestrate::runtime
