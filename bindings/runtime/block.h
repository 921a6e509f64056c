// The base of struct classes, and the descriptor of their scalar fields. `_structs.py` has the rest.
#pragma once

#include "scalars.h"

namespace orchestrate::runtime {

/// `length` structs in a row, in memory that the object owns or only views.
struct Block {
  PyObject base;
  char* data;
  Py_ssize_t size;
  Py_ssize_t length;
  void* allocation;
  bool readonly;
};

/// A struct class holds one in its attribute `_layout`, as a capsule.
struct Layout {
  uint32_t size;
  uint32_t alignment;
  void (*initialize)(void* memory);
};

extern PyTypeObject* block_type;

inline Block* as_block(PyObject* object) {
  return PyObject_TypeCheck(object, block_type) ? reinterpret_cast<Block*>(object) : nullptr;
}

/// New structs in their initial state.
PyObject* new_block(PyObject* type, const Layout& layout, Py_ssize_t length);

bool add_block_types(PyObject* module);

} // namespace orchestrate::runtime
