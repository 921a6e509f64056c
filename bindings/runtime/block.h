// The base of struct classes, and the descriptor of their plain fields. `_structs.py` has the rest.
#pragma once

#include "scalars.h"

namespace orchestrate::runtime {

/// `length` structs in a row, in memory that the object owns or only views.
struct Block {
  PyObject base;
  char* data;
  /// In bytes. A struct that ends in a flexible array can have more than its class states.
  Py_ssize_t size;
  Py_ssize_t length;
  /// What to free, which `data` is an aligned address in. Null for a view.
  void* allocation;
  bool readonly;
  /// Whether it may keep alive what one of its pointers points to.
  bool holds_references;

  // A struct keeps the views of its nested structs for the next read; see views.cpp.
  bool keeps_views;
  /// The first that it keeps, and so holds a reference to.
  Block* first_view;
  /// In a kept view: the struct that keeps it, with no reference; the field that it is for; and that struct's next.
  Block* lender;
  const void* field;
  Block* next_view;
};

/// A struct class holds one in its attribute `_layout`, as a capsule.
struct Layout {
  uint32_t size;
  uint32_t alignment;
  /// Null if a new struct is all zeros.
  void (*initialize)(void* memory);
  /// The class's one argument is an address to view, as in the classic style, and not a length.
  bool takes_address;
};

extern PyTypeObject* block_type;

/// For an object that is known to be a Block.
inline Block& block_of(PyObject* self) { return *reinterpret_cast<Block*>(self); }

/// Null, with no exception, for any other object.
inline Block* as_block(PyObject* object) {
  return PyObject_TypeCheck(object, block_type) ? reinterpret_cast<Block*>(object) : nullptr;
}

/// The room after the structs that an object owns, since a newer library may write longer ones than its header had.
/// After a single struct it is zeros. After an array it starts with a guard, for there the stride is wrong too.
inline constexpr Py_ssize_t spare_struct_bytes = 1024;

inline bool has_guard(const Block& block) { return block.allocation && block.length > 1; }

/// Raises if something has written past the end of the structs.
bool check_guard(PyObject* structs);

/// For structs that C is about to see. Raises if a count in them exceeds the array that it counts.
bool check_counts(PyObject* structs);

/// New structs in their initial state.
PyObject* new_block(PyObject* type, const Layout& layout, Py_ssize_t length);

/// The same, with the class's own layout.
PyObject* new_array(PyObject* type, Py_ssize_t length);

/// Structs in memory that something else owns.
PyObject* new_view(PyObject* type, char* data, Py_ssize_t size, Py_ssize_t length, bool readonly);

/// Null, with no exception, if the struct keeps no view for that field.
inline PyObject* kept_view(const Block& outer, const void* field) {
  Block* view = outer.first_view;
  while (view && view->field != field) {
    view = view->next_view;
  }
  return Py_XNewRef(reinterpret_cast<PyObject*>(view));
}

/// Ties a new view to the struct that it lies in. With a `field`, the struct keeps it if it can.
bool attach_view(PyObject* view, PyObject* outer, const void* field);

/// From now on the struct keeps no views, at any depth. Each that is still in use keeps the struct alive instead.
void release_views(PyObject* outer);

bool add_block_type(PyObject* module);
bool add_field_type(PyObject* module);

} // namespace orchestrate::runtime
