// What every part of the runtime needs.
//
// The runtime is C++17, written against CPython's limited API, with no C++ library and no exceptions.
// A function that fails returns false or null with a Python exception set. A returned object is a new
// reference, unless its function says that it is borrowed.
//
// Users compile it in every cold build, and each source file pays for reading Python.h. That is why
// some jobs are in headers that one source alone includes.
#pragma once

#include "api.h"

#define ORCHESTRATE_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define ORCHESTRATE_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)

namespace orchestrate::runtime {

extern PyObject* function_not_found_error;
extern PyObject* library_not_found_error;

#define ORCHESTRATE_NAMES(X)                                                                                           \
  X(cuda_array_interface, "__cuda_array_interface__")                                                                  \
  X(dlpack, "__dlpack__")                                                                                              \
  X(data, "data")                                                                                                      \
  X(shape, "shape")                                                                                                    \
  X(strides, "strides")                                                                                                \
  X(typestr, "typestr")                                                                                                \
  X(mask, "mask")                                                                                                      \
  X(ptr, "ptr")                                                                                                        \
  X(nbytes, "nbytes")                                                                                                  \
  X(dtype, "dtype")                                                                                                    \
  X(c_contiguous, "_c_contiguous")                                                                                     \
  X(f_contiguous, "_f_contiguous")                                                                                     \
  X(owner, "_owner")                                                                                                   \
  X(scalar, "_scalar")                                                                                                 \
  X(function, "function")                                                                                              \
  X(setdefault, "setdefault")                                                                                          \
  X(is_conj, "is_conj")                                                                                                \
  X(is_neg, "is_neg")

/// The attributes and keys that calls look up, as interned strings.
struct Names {
#define ORCHESTRATE_MEMBER(member, text) PyObject* member;
  ORCHESTRATE_NAMES(ORCHESTRATE_MEMBER)
#undef ORCHESTRATE_MEMBER
};
extern Names names;

/// `hasattr`, for use while an exception is set.
bool has_attribute_keeping_error(PyObject* object, PyObject* name);

/// A function of one of the Python modules beside this one. Work that runs once per class or library is done there,
/// where it costs no compile time.
PyObject* find_helper(const char* module, const char* function);

/// Calls such a function. `format` builds the argument tuple.
PyObject* call_helper(const char* module, const char* function, const char* format, ...);

/// Refuses a scoped enum, which `...` does not widen: it would arrive with stray bytes. Cast it to int.
template <typename... Values, typename = char[(__is_enum(Values) || ...) ? 1 : -1]>
PyObject* call_helper(const char* module, const char* function, const char* format, Values... values) = delete;

/// Raises an exception as PyErr_Format does, and returns false.
bool raise_error(PyObject* type, const char* format, ...);

/// Raises TypeError with "expected <what>, not <the object's type>", and returns false.
bool raise_expected(const char* what, PyObject* object);

/// The pointer in the unnamed capsule that is an attribute of `owner`.
void* capsule_attribute(PyObject* owner, const char* name);

template <typename Function> PyCFunction as_method(Function function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(function));
}

template <typename Function> PyType_Slot type_slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

inline PyType_Spec type_spec(const char* name, size_t object_size, PyType_Slot* slots) {
  PyType_Spec spec = {};
  spec.name = name;
  spec.basicsize = static_cast<int>(object_size);
  spec.flags = Py_TPFLAGS_DEFAULT;
  spec.slots = slots;
  return spec;
}

/// A zeroed instance of `type`.
template <typename Object> Object* allocate_object(PyObject* type) {
  return reinterpret_cast<Object*>(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0));
}

/// The last step of a deallocator.
inline void free_object(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

/// The first address from `memory` on that is a multiple of `alignment`, a power of two.
inline char* align_up(char* memory, size_t alignment) {
  return memory + (-reinterpret_cast<uintptr_t>(memory) & (alignment - 1));
}

/// Adds functions whose `self` is a capsule around `state`.
bool add_bound_functions(PyObject* module, PyMethodDef* methods, void* state);

template <typename State> State& bound_state(PyObject* self) {
  return *static_cast<State*>(PyCapsule_GetPointer(self, nullptr));
}

} // namespace orchestrate::runtime
