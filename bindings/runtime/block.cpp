// The type `_Block`: the memory of struct objects, and the buffer that they export.

#include "block.h"

namespace orchestrate::runtime {

PyTypeObject* block_type;

namespace {

constexpr int guard_byte = 0xA5;
constexpr int guard_size = 64;

/// Whether the program has ever set a count beyond its array. Until then no call needs to look.
bool has_doubtful_counts;

/// _doubt_counts()
PyObject* doubt_counts(PyObject* /*module*/, PyObject* /*unused*/) {
  __atomic_store_n(&has_doubtful_counts, true, __ATOMIC_RELAXED);
  return Py_NewRef(Py_None);
}

PyObject* new_classic_block(PyObject* type, const Layout& layout, PyObject* arguments, PyObject* keywords) {
  static const char* names[] = {"_ptr", nullptr};
  PyObject* given = nullptr;
  Slot address = {};
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|O", const_cast<char**>(names), &given) ||
      (given && !to_scalar(given, Scalar::uint64, address))) {
    return nullptr;
  }
  return address.pointer ? new_view(type, static_cast<char*>(address.pointer), layout.size, 1, false)
                         : new_block(type, layout, 1);
}

PyObject* block_new(PyObject* type, PyObject* arguments, PyObject* keywords) {
  const auto* const layout = static_cast<Layout*>(capsule_attribute(type, "_layout"));
  if (!layout) {
    return nullptr;
  }
  if (layout->takes_address) {
    return new_classic_block(type, *layout, arguments, keywords);
  }
  Py_ssize_t length = 1;
  if (!PyArg_ParseTuple(arguments, "|n;fields are given by keyword; the one positional argument is an array's length",
                        &length)) {
    return nullptr;
  }
  return new_block(type, *layout, length);
}

/// A converter for PyArg_ParseTuple.
int take_block_class(PyObject* given, PyObject** type) {
  *type = given;
  return (PyType_Check(given) && PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(given), block_type)) ||
         raise_expected("a struct class", given);
}

/// _array(kind, length)
PyObject* make_array(PyObject* /*module*/, PyObject* arguments) {
  PyObject* type = nullptr;
  Py_ssize_t length = 0;
  return PyArg_ParseTuple(arguments, "O&n", take_block_class, &type, &length) ? new_array(type, length) : nullptr;
}

/// _view(kind, address, size, length, readonly)
PyObject* make_view(PyObject* /*module*/, PyObject* arguments) {
  PyObject* type = nullptr;
  char* data = nullptr;
  Py_ssize_t size = 0;
  Py_ssize_t length = 0;
  int readonly = 0;
  if (!PyArg_ParseTuple(arguments, "O&Knnp", take_block_class, &type, &data, &size, &length, &readonly)) {
    return nullptr;
  }
  return new_view(type, data, size, length, readonly != 0);
}

/// _expect_references(structs): from now on a pointer field is always set through Python, which lets go of its old
/// target.
PyObject* expect_references(PyObject* /*module*/, PyObject* structs) {
  if (!as_block(structs)) {
    raise_expected("a struct", structs);
    return nullptr;
  }
  block_of(structs).holds_references = true;
  release_views(structs);
  return Py_NewRef(Py_None);
}

// These are no methods, since a field may have any name and would hide one.
PyMethodDef block_functions[] = {{"_array", make_array, METH_VARARGS, nullptr},
                                 {"_view", make_view, METH_VARARGS, nullptr},
                                 {"_expect_references", expect_references, METH_O, nullptr},
                                 {"_doubt_counts", doubt_counts, METH_NOARGS, nullptr},
                                 {nullptr, nullptr, 0, nullptr}};

void block_dealloc(PyObject* self) {
  // Only a `__del__` that was added to the class can leave views behind. Their memory must then stay.
  for (Block* view = block_of(self).first_view; view; view = view->next_view) {
    view->lender = nullptr;
  }
  if (!block_of(self).first_view) {
    PyMem_Free(block_of(self).allocation);
  }
  free_object(self);
}

int block_buffer(PyObject* self, Py_buffer* view, int flags) {
  return PyBuffer_FillInfo(view, self, block_of(self).data, block_of(self).size, block_of(self).readonly, flags);
}

Py_ssize_t block_length(PyObject* self) { return block_of(self).length; }
PyObject* block_address(PyObject* self) { return PyLong_FromVoidPtr(block_of(self).data); }

PyObject* block_lender(PyObject* self, void* /*unused*/) {
  return Py_NewRef(block_of(self).lender ? reinterpret_cast<PyObject*>(block_of(self).lender) : Py_None);
}

PyGetSetDef block_attributes[] = {
    {"ptr", [](PyObject* self, void*) { return block_address(self); }, nullptr, "The address of the first byte.",
     nullptr},
    // A classic struct may have a field called `ptr`.
    {"_address", [](PyObject* self, void*) { return block_address(self); }, nullptr, nullptr, nullptr},
    {"__lender__", block_lender, nullptr, nullptr, nullptr},
    {"nbytes", [](PyObject* self, void*) { return PyLong_FromSsize_t(block_of(self).size); }, nullptr,
     "The size of the memory.", nullptr},
    {"readonly", [](PyObject* self, void*) { return PyBool_FromLong(block_of(self).readonly); }, nullptr,
     "Whether changes are refused.", nullptr},
    {nullptr, nullptr, nullptr, nullptr, nullptr},
};

} // namespace

PyObject* new_block(PyObject* type, const Layout& layout, Py_ssize_t length) {
  if (length < 0 || length > PY_SSIZE_T_MAX / 4 / layout.size) {
    return PyErr_Format(PyExc_ValueError, "%zd is no usable length for an array of structs", length);
  }
  Ref object(reinterpret_cast<PyObject*>(allocate_object<Block>(type)));
  if (!object) {
    return nullptr;
  }
  Block& block = block_of(object);
  block.length = length;
  block.keeps_views = true;
  block.size = length * layout.size;
  // Each struct of an array may be the longer one.
  const Py_ssize_t spare = spare_struct_bytes + (length > 1 ? block.size / 2 : 0);
  block.allocation = PyMem_Calloc(1, block.size + spare + layout.alignment);
  if (!block.allocation) {
    return PyErr_NoMemory();
  }
  block.data = align_up(static_cast<char*>(block.allocation), layout.alignment);
  if (has_guard(block)) {
    memset(block.data + block.size, guard_byte, guard_size);
  }
  if (layout.initialize) {
    for (Py_ssize_t i = 0; i < length; ++i) {
      layout.initialize(block.data + i * layout.size);
    }
  }
  return object.release();
}

PyObject* new_array(PyObject* type, Py_ssize_t length) {
  const auto* const layout = static_cast<Layout*>(capsule_attribute(type, "_layout"));
  return layout ? new_block(type, *layout, length) : nullptr;
}

bool check_counts(PyObject* structs) {
  return !__atomic_load_n(&has_doubtful_counts, __ATOMIC_RELAXED) || !block_of(structs).holds_references ||
         Ref(call_helper("_fields", "check_counts", "(O)", structs)) != nullptr;
}

bool check_guard(PyObject* structs) {
  const Block& block = block_of(structs);
  auto* const guard = reinterpret_cast<unsigned char*>(block.data + block.size);
  for (int i = 0; has_guard(block) && i < guard_size; ++i) {
    if (guard[i] != guard_byte) {
      memset(guard, guard_byte, guard_size);
      return raise_error(
          PyExc_ValueError,
          "the library wrote past the end of these %zd structs. Either the count is too large, or "
          "its structs are longer than its header's: build with the headers of the version that is loaded",
          block.length);
    }
  }
  return true;
}

PyObject* new_view(PyObject* type, char* data, Py_ssize_t size, Py_ssize_t length, bool readonly) {
  auto* const view = allocate_object<Block>(type);
  if (view) {
    view->data = data;
    view->size = size;
    view->length = length;
    view->readonly = readonly;
    // The struct that owns the memory may come to hold some at any time.
    view->holds_references = true;
  }
  return reinterpret_cast<PyObject*>(view);
}

bool add_block_type(PyObject* module) {
  if (!block_type) {
    PyType_Slot block_slots[] = {type_slot(Py_tp_new, block_new),          type_slot(Py_tp_dealloc, block_dealloc),
                                 type_slot(Py_bf_getbuffer, block_buffer), type_slot(Py_sq_length, block_length),
                                 type_slot(Py_nb_int, block_address),      type_slot(Py_tp_getset, block_attributes),
                                 type_slot(Py_tp_finalize, release_views), {0, nullptr}};
    PyType_Spec block_spec = type_spec("utils._Block", sizeof(Block), block_slots);
    block_spec.flags |= Py_TPFLAGS_BASETYPE;
    block_type = reinterpret_cast<PyTypeObject*>(PyType_FromSpec(&block_spec));
  }
  return block_type && PyModule_AddObjectRef(module, "_Block", reinterpret_cast<PyObject*>(block_type)) == 0 &&
         PyModule_AddFunctions(module, block_functions) == 0;
}

} // namespace orchestrate::runtime
