#include "block.h"

namespace orchestrate::runtime {

PyTypeObject* block_type;

namespace {

struct Field {
  PyObject base;
  PyObject* name;
  PyObject* members;
  Py_ssize_t offset;
  /// For a bitfield: its position within the byte at `offset`, and its width.
  int shift;
  int width;
  Scalar scalar;
};

/// A bitfield of 64 bits can touch nine bytes.
__extension__ using Bits = unsigned __int128;

PyObject* field_type;

template <typename Object> Object* allocate_object(PyObject* type) {
  return reinterpret_cast<Object*>(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type), 0));
}

void free_object(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF(type);
}

Block& block_of(PyObject* self) { return *reinterpret_cast<Block*>(self); }

PyObject* block_new(PyObject* type, PyObject* arguments, PyObject* /*fields*/) {
  Py_ssize_t length = 1;
  if (!PyArg_ParseTuple(arguments, "|n;fields are given by keyword; the one positional argument is an array's length",
                        &length)) {
    return nullptr;
  }
  const Ref capsule(PyObject_GetAttrString(type, "_layout"));
  const auto* layout = static_cast<Layout*>(capsule ? PyCapsule_GetPointer(capsule, nullptr) : nullptr);
  return layout ? new_block(type, *layout, length) : nullptr;
}

PyObject* block_view(PyObject* type, PyObject* arguments) {
  Block view = {};
  int readonly = 0;
  Block* const block = PyArg_ParseTuple(arguments, "Knnp", &view.data, &view.size, &view.length, &readonly)
                           ? allocate_object<Block>(type)
                           : nullptr;
  if (block) {
    block->data = view.data;
    block->size = view.size;
    block->length = view.length;
    block->readonly = readonly != 0;
  }
  return reinterpret_cast<PyObject*>(block);
}

void block_dealloc(PyObject* self) {
  PyMem_Free(block_of(self).allocation);
  free_object(self);
}

int block_buffer(PyObject* self, Py_buffer* view, int flags) {
  return PyBuffer_FillInfo(view, self, block_of(self).data, block_of(self).size, block_of(self).readonly, flags);
}

Py_ssize_t block_length(PyObject* self) { return block_of(self).length; }
PyObject* block_address(PyObject* self) { return PyLong_FromVoidPtr(block_of(self).data); }

PyObject* field_new(PyObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  Field parsed = {};
  if (!PyArg_ParseTuple(arguments, "UnbiiO", &parsed.name, &parsed.offset, &parsed.scalar, &parsed.shift, &parsed.width,
                        &parsed.members)) {
    return nullptr;
  }
  auto* const field = allocate_object<Field>(type);
  if (field) {
    field->name = Py_NewRef(parsed.name);
    field->members = parsed.members == Py_None ? nullptr : Py_NewRef(parsed.members);
    field->offset = parsed.offset;
    field->shift = parsed.shift;
    field->width = parsed.width;
    field->scalar = parsed.scalar;
  }
  return reinterpret_cast<PyObject*>(field);
}

void field_dealloc(PyObject* self) {
  Py_XDECREF(reinterpret_cast<Field*>(self)->name);
  Py_XDECREF(reinterpret_cast<Field*>(self)->members);
  free_object(self);
}

Py_ssize_t bytes_touched(const Field& field) {
  return field.width ? (field.shift + field.width + 7) / 8 : traits(field.scalar).size;
}

/// Null, with no exception, unless the object is one struct that holds the field.
char* locate(const Field& field, PyObject* object) {
  const Block* block = as_block(object);
  return block && block->length == 1 && field.offset + bytes_touched(field) <= block->size ? block->data + field.offset
                                                                                           : nullptr;
}

int64_t extract(const Field& field, Bits bits) {
  const uint64_t top = static_cast<uint64_t>(bits) << (64 - field.width);
  return traits(field.scalar).least < 0 ? static_cast<int64_t>(top) >> (64 - field.width)
                                        : static_cast<int64_t>(top >> (64 - field.width));
}

PyObject* field_get(PyObject* self, PyObject* object, PyObject* /*type*/) {
  const Field& field = *reinterpret_cast<Field*>(self);
  if (!object) {
    return Py_NewRef(self);
  }
  const char* const memory = locate(field, object);
  if (!memory) {
    return PyObject_GetItem(object, field.name);
  }
  if (!field.width) {
    return from_scalar(memory, field.scalar, field.members);
  }
  Bits bits = 0;
  memcpy(&bits, memory, bytes_touched(field));
  const int64_t value = extract(field, bits >> field.shift);
  return from_scalar(&value, field.scalar, field.members);
}

int field_set(PyObject* self, PyObject* object, PyObject* value) {
  const Field& field = *reinterpret_cast<Field*>(self);
  char* const memory = locate(field, object);
  if (!value || !memory || block_of(object).readonly) {
    PyErr_Format(PyExc_ValueError, "cannot change %U: %s", field.name,
                 !value   ? "fields cannot be deleted"
                 : memory ? "the struct is read-only"
                          : "this is an array of structs; index it first");
    return -1;
  }
  Slot slot;
  if (!quick_integer(value, field.scalar, slot) && !to_scalar(value, field.scalar, slot)) {
    return -1;
  }
  Bits bits = static_cast<uint64_t>(slot.integer);
  if (field.width) {
    if (extract(field, bits) != slot.integer) {
      PyErr_Format(PyExc_OverflowError, "%R does not fit the %d bits of %U", value, field.width, field.name);
      return -1;
    }
    const Bits mask = ((Bits{1} << field.width) - 1) << field.shift;
    Bits around = 0;
    memcpy(&around, memory, bytes_touched(field));
    bits = (around & ~mask) | ((bits << field.shift) & mask);
  }
  memcpy(memory, &bits, bytes_touched(field));
  return 0;
}

template <typename Function> PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

PyMethodDef block_methods[] = {{"_view", block_view, METH_VARARGS | METH_CLASS, nullptr},
                               {nullptr, nullptr, 0, nullptr}};

PyGetSetDef block_attributes[] = {
    {"ptr", [](PyObject* self, void*) { return block_address(self); }, nullptr, "The address of the first byte.",
     nullptr},
    {"nbytes", [](PyObject* self, void*) { return PyLong_FromSsize_t(block_of(self).size); }, nullptr,
     "The size of the memory.", nullptr},
    {"readonly", [](PyObject* self, void*) { return PyBool_FromLong(block_of(self).readonly); }, nullptr,
     "Whether changes are refused.", nullptr},
    {nullptr, nullptr, nullptr, nullptr, nullptr},
};

} // namespace

PyObject* new_block(PyObject* type, const Layout& layout, Py_ssize_t length) {
  if (length < 0 || length > PY_SSIZE_T_MAX / 2 / layout.size) {
    return PyErr_Format(PyExc_ValueError, "%zd is no usable length for an array of structs", length);
  }
  Ref object(reinterpret_cast<PyObject*>(allocate_object<Block>(type)));
  if (!object) {
    return nullptr;
  }
  Block& block = block_of(object);
  block.length = length;
  block.size = length * layout.size;
  block.allocation = PyMem_Calloc(1, block.size + layout.alignment);
  if (!block.allocation) {
    return PyErr_NoMemory();
  }
  block.data =
      static_cast<char*>(block.allocation) + (-reinterpret_cast<uintptr_t>(block.allocation) & (layout.alignment - 1));
  for (Py_ssize_t i = 0; layout.initialize && i < length; ++i) {
    layout.initialize(block.data + i * layout.size);
  }
  return object.release();
}

bool add_block_types(PyObject* module) {
  if (!block_type) {
    PyType_Slot block_slots[] = {slot(Py_tp_new, block_new),           slot(Py_tp_dealloc, block_dealloc),
                                 slot(Py_bf_getbuffer, block_buffer),  slot(Py_sq_length, block_length),
                                 slot(Py_nb_int, block_address),       slot(Py_tp_methods, block_methods),
                                 slot(Py_tp_getset, block_attributes), {0, nullptr}};
    PyType_Slot field_slots[] = {slot(Py_tp_new, field_new),
                                 slot(Py_tp_dealloc, field_dealloc),
                                 slot(Py_tp_descr_get, field_get),
                                 slot(Py_tp_descr_set, field_set),
                                 {0, nullptr}};
    PyType_Spec block_spec = {"utils._Block", sizeof(Block), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, block_slots};
    PyType_Spec field_spec = {"utils._Field", sizeof(Field), 0, Py_TPFLAGS_DEFAULT, field_slots};
    field_type = PyType_FromSpec(&field_spec);
    block_type = reinterpret_cast<PyTypeObject*>(field_type ? PyType_FromSpec(&block_spec) : nullptr);
  }
  return block_type && PyModule_AddObjectRef(module, "_Block", reinterpret_cast<PyObject*>(block_type)) == 0 &&
         PyModule_AddObjectRef(module, "_Field", field_type) == 0;
}

} // namespace orchestrate::runtime
