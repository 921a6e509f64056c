// The way from C into a Python callable. `_callbacks.py` decides which callable an address stands for.
//
// ctypes cannot do this job: its closures enter Python even when it has ended, and cannot be freed
// from within their last call. Only utils.cpp includes this file.
#pragma once

#include "scalars.h"

#include <sys/mman.h>

#ifndef __x86_64__
#error "the trampolines of callbacks are written for x86-64"
#endif

namespace orchestrate::runtime {
namespace callbacks {

/// A weak proxy of the function that maps a trampoline's address to (callable, scalar codes).
inline PyObject* find;
/// The callbacks that have begun and not returned.
inline int running;
/// The thread that is ending Python, or 0 before that.
inline unsigned long ending_thread;

/// The System V convention passes the first integers and the first floats in registers, and the rest on the stack.
constexpr int integer_registers = 6;
constexpr int float_registers = 8;

struct Arguments {
  int64_t integers[integer_registers];
  double floats[float_registers];
  va_list stack;
};

/// Comes back in the registers of both an integer and a float result.
struct Result {
  int64_t integer;
  double floating;
};

inline PyObject* to_python(Arguments& arguments, const Scalar* scalars, Py_ssize_t count) {
  Ref values(PyTuple_New(count));
  if (!values) {
    return nullptr;
  }
  int integers = 0;
  int floats = 0;
  for (Py_ssize_t i = 0; i < count; ++i) {
    int64_t word = 0;
    if (is_floating(scalars[i]) && floats < float_registers) {
      word = load<int64_t>(&arguments.floats[floats++]);
    } else if (!is_floating(scalars[i]) && integers < integer_registers) {
      word = arguments.integers[integers++];
    } else {
      word = va_arg(arguments.stack, int64_t); // NOLINT(clang-analyzer-valist.Uninitialized): `enter` starts it
    }
    PyObject* const value = from_any_scalar(&word, scalars[i], nullptr);
    if (!value || PyTuple_SetItem(values, i, value) < 0) {
      return nullptr;
    }
  }
  return values.release();
}

/// Needs the GIL.
inline bool call(void* trampoline, Arguments& arguments, Slot& result) {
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

/// Every trampoline calls this. The named parameters use up the registers, so that `trampoline` is what it pushed,
/// and after the return address come the arguments that C put on the stack.
inline Result enter(int64_t i0, int64_t i1, int64_t i2, int64_t i3, int64_t i4, int64_t i5, double f0, double f1,
                    double f2, double f3, double f4, double f5, double f6, double f7, void* trampoline,
                    void* return_address, ...) {
  Slot result = {};
  // Counted before the test, so that the ending thread either waits for this call or is seen by it.
  __atomic_add_fetch(&running, 1, __ATOMIC_SEQ_CST);
  if (may_enter_python()) {
    Arguments arguments = {{i0, i1, i2, i3, i4, i5}, {f0, f1, f2, f3, f4, f5, f6, f7}, {}};
    va_start(arguments.stack, return_address);
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (!call(trampoline, arguments, result)) {
      result.integer = 0;
      PyErr_WriteUnraisable(nullptr);
    }
    PyGILState_Release(gil);
    va_end(arguments.stack);
  }
  __atomic_sub_fetch(&running, 1, __ATOMIC_SEQ_CST);
  return {result.integer, load<double>(&result)};
}

/// _make_trampolines(find) -> (start, stop, step), the range of their addresses.
inline PyObject* make_trampolines(PyObject* /*module*/, PyObject* finder) {
  // clang-format off
  unsigned char code[32] = {
      0xf3, 0x0f, 0x1e, 0xfa,                   // endbr64
      0x4c, 0x8d, 0x1d, 0xf5, 0xff, 0xff, 0xff, // lea r11, [the first byte]
      0x41, 0x53,                               // push r11
      0x49, 0xbb, 0, 0, 0, 0, 0, 0, 0, 0,       // mov r11, enter
      0x41, 0xff, 0xd3,                         // call r11
      0x41, 0x5b,                               // pop r11
      0xc3,                                     // ret
  };
  // clang-format on
  constexpr size_t target_offset = 15;
  const auto target = reinterpret_cast<uintptr_t>(enter);
  memcpy(code + target_offset, &target, sizeof target);

  constexpr size_t size = 2048 * sizeof code;
  char* const memory =
      static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (memory == MAP_FAILED) {
    return PyErr_NoMemory();
  }
  for (size_t offset = 0; offset < size; offset += sizeof code) {
    memcpy(memory + offset, code, sizeof code);
  }
  if (mprotect(memory, size, PROT_READ | PROT_EXEC) != 0) {
    PyErr_SetString(PyExc_OSError, "this process may not make code for a callback; pass a ctypes function");
    munmap(memory, size);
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
