// A lowpp module. Its functions, classes and constants are made on first use, so that importing
// costs the same however large the library is.
#pragma once

#include "block.h"
#include "direct.h"
#include "loader.h"
#include "signature.h"

namespace orchestrate::runtime {

/// The state of one lowpp module. It lives as long as the process.
struct Module {
  /// What has been made of a definition so far. Threads may race to make an object; the first one
  /// stored is kept, so that all see the same class.
  struct Made {
    PyObject* object;
    /// For an enum or handle class: its integers' Python forms.
    PyObject* members;
    /// For a struct.
    Layout layout;
  };

  const tables::Lowpp* table;
  PyObject* object;
  Library* library;
  /// One for each definition.
  Made* made;
  /// Set once a call has left memory with the library. Read and written atomically.
  bool has_retained;

  bool is_classic() const { return table->style == tables::Style::classic; }
  bool holds_memory() const { return __atomic_load_n(&has_retained, __ATOMIC_RELAXED); }
  const char* text(tables::Text offset) const { return table->strings + offset; }

  /// A class or constant, borrowed.
  PyObject* definition(int32_t index);
  /// An enum's Made::members, borrowed.
  PyObject* members(int32_t index);

  /// A value of any scalar type, given the index of its class or -1. A struct is copied.
  PyObject* to_python(const void* memory, Scalar scalar, int32_t type);
  PyObject* new_structs(int32_t type, Py_ssize_t length);

  /// The code in a result of the status type.
  int64_t status_in(const void* result) const {
    return load_integer(static_cast<const char*>(result) + table->status_offset, table->status_scalar);
  }
  /// Whether the status is a success, or one that this function may return.
  bool is_allowed(const tables::Function& function, int64_t status) const;
  PyObject* status_to_python(int64_t status);
  /// Raises if a function's result means failure. `errno` must still be the function's.
  bool check_status(const tables::Function& function, const void* result);
  bool raise_status(int64_t status);
};

/// The state of one function. It is stored at the end of the function's `self`, which is a kind of
/// module, so that Python shows and pickles the function as a plain builtin.
struct Callable {
  Module* module;
  const tables::Function* function;
  const tables::Parameter* parameters;
  uint32_t index;
  /// The set of parameters that have warned of another kind of element.
  uint64_t warned;
  PyMethodDef method;
  DirectCall direct;
};

/// The size of a module object, which the limited API tells only at run time.
extern Py_ssize_t callable_offset;

inline Callable& callable_of(PyObject* self) {
  return *reinterpret_cast<Callable*>(reinterpret_cast<char*>(self) + callable_offset);
}

bool make_callable_type();

/// The general way through a call, which takes any arguments. It is in call.cpp.
PyObject* call_function(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);

bool start_lowpp(PyObject* module, const tables::Lowpp* table, PyObject* loader);

} // namespace orchestrate::runtime
