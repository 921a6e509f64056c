#include "block.h"

namespace orchestrate::runtime {
namespace {

struct Field {
  PyObject base;
  PyObject* name;
  /// An enum's members by value, or a nested struct's class.
  PyObject* members;
  /// For a pointer or a struct: the function that sets it to anything but a bare address.
  PyObject* setter;
  /// The class that has the field.
  PyObject* owner;
  Py_ssize_t offset;
  /// The bytes that it touches.
  Py_ssize_t size;
  /// For a bitfield: its position within the byte at `offset`, and its width.
  int shift;
  int width;
  Scalar scalar;
  bool is_word;
};

/// A bitfield of 64 bits can touch nine bytes.
__extension__ using Bits = unsigned __int128;

PyObject* field_type;
PyObject* owner_attribute;

PyObject* field_new(PyObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  Field parsed = {};
  if (!PyArg_ParseTuple(arguments, "UnnbiiO|O", &parsed.name, &parsed.offset, &parsed.size, &parsed.scalar,
                        &parsed.shift, &parsed.width, &parsed.members, &parsed.setter)) {
    return nullptr;
  }
  auto* const field = allocate_object<Field>(type);
  if (field) {
    field->name = Py_NewRef(parsed.name);
    field->members = parsed.members == Py_None ? nullptr : Py_NewRef(parsed.members);
    field->setter = Py_XNewRef(parsed.setter);
    field->offset = parsed.offset;
    field->size = parsed.size;
    field->is_word = parsed.width == 0 && (parsed.size == 4 || parsed.size == 8);
    field->shift = parsed.shift;
    field->width = parsed.width;
    field->scalar = parsed.scalar;
  }
  return reinterpret_cast<PyObject*>(field);
}

void field_dealloc(PyObject* self) {
  const Field& field = *reinterpret_cast<Field*>(self);
  const Ref held[] = {Ref(field.name), Ref(field.members), Ref(field.setter), Ref(field.owner)};
  free_object(self);
}

PyObject* field_set_name(PyObject* self, PyObject* arguments) {
  Field& field = *reinterpret_cast<Field*>(self);
  PyObject *owner = nullptr, *name = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!O", &PyType_Type, &owner, &name)) {
    return nullptr;
  }
  if (!field.owner && PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(owner), block_type)) {
    field.owner = Py_NewRef(owner);
  }
  return Py_NewRef(Py_None);
}

/// Null, with no exception, unless the object is one struct that holds the field.
inline char* locate(const Field& field, PyObject* object) {
  const Block* block =
      reinterpret_cast<PyObject*>(Py_TYPE(object)) == field.owner ? &block_of(object) : as_block(object);
  return block && block->length == 1 && field.offset + field.size <= block->size ? block->data + field.offset : nullptr;
}

int64_t extract(const Field& field, Bits bits) {
  const uint64_t top = static_cast<uint64_t>(bits) << (64 - field.width);
  return traits(field.scalar).least < 0 ? static_cast<int64_t>(top) >> (64 - field.width)
                                        : static_cast<int64_t>(top >> (64 - field.width));
}

__attribute__((noinline)) PyObject* get_bits(const Field& field, const char* memory) {
  Bits bits = 0;
  memcpy(&bits, memory, field.size);
  const int64_t value = extract(field, bits >> field.shift);
  return from_scalar(&value, field.scalar, field.members);
}

__attribute__((noinline)) PyObject* get_struct(const Field& field, char* memory, PyObject* object) {
  Ref view(new_view(field.members, memory, field.size, 1, block_of(object).readonly));
  return view && PyObject_SetAttr(view, owner_attribute, object) == 0 ? view.release() : nullptr;
}

PyObject* field_get(PyObject* self, PyObject* object, PyObject* /*type*/) {
  const Field& field = *reinterpret_cast<Field*>(self);
  if (!object) {
    return Py_NewRef(self);
  }
  char* const memory = locate(field, object);
  if (!memory) {
    return PyObject_GetItem(object, field.name);
  }
  return field.scalar == Scalar::record ? get_struct(field, memory, object)
         : field.width                  ? get_bits(field, memory)
                                        : from_scalar(memory, field.scalar, field.members);
}

int set_bits(const Field& field, char* memory, int64_t number, PyObject* value) {
  const Bits bits = static_cast<uint64_t>(number);
  if (extract(field, bits) != number) {
    PyErr_Format(PyExc_OverflowError, "%R does not fit the %d bits of %U", value, field.width, field.name);
    return -1;
  }
  const Bits mask = ((Bits{1} << field.width) - 1) << field.shift;
  Bits around = 0;
  memcpy(&around, memory, field.size);
  around = (around & ~mask) | ((bits << field.shift) & mask);
  memcpy(memory, &around, field.size);
  return 0;
}

__attribute__((noinline)) int set_any(const Field& field, PyObject* object, PyObject* value) {
  char* const memory = locate(field, object);
  if (!value || !memory || block_of(object).readonly) {
    PyErr_Format(PyExc_ValueError, "cannot change %U: %s", field.name,
                 !value   ? "fields cannot be deleted"
                 : memory ? "the struct is read-only"
                          : "this is an array of structs; index it first");
    return -1;
  }
  if (field.setter) {
    return Ref(PyObject_CallFunctionObjArgs(field.setter, object, value, nullptr)) ? 0 : -1;
  }
  Slot slot;
  if (!quick_integer(value, field.scalar, slot) && !to_scalar(value, field.scalar, slot)) {
    return -1;
  }
  if (field.width) {
    return set_bits(field, memory, slot.integer, value);
  }
  memcpy(memory, &slot, field.size);
  return 0;
}

/// An int into a whole field of four or eight bytes, which is most assignments, and else `set_any`.
int field_set(PyObject* self, PyObject* object, PyObject* value) {
  const Field& field = *reinterpret_cast<Field*>(self);
  const Block& block = block_of(object);
  if (__builtin_expect(reinterpret_cast<PyObject*>(Py_TYPE(object)) == field.owner && value && field.is_word &&
                           block.length == 1 && field.offset + field.size <= block.size && !block.readonly &&
                           !(field.setter && block.holds_references),
                       1)) {
    if (Slot slot; __builtin_expect(quick_integer(value, field.scalar, slot), 1)) {
      // The same two stores serve both sizes.
      char* const memory = block.data + field.offset;
      memcpy(memory, &slot, 4);
      const auto last = static_cast<uint32_t>(static_cast<uint64_t>(slot.integer) >> (8 * field.size - 32));
      memcpy(memory + field.size - 4, &last, 4);
      return 0;
    }
  }
  return set_any(field, object, value);
}

PyMethodDef field_methods[] = {{"__set_name__", field_set_name, METH_VARARGS, nullptr}, {nullptr, nullptr, 0, nullptr}};

} // namespace

bool add_field_type(PyObject* module) {
  if (!field_type) {
    PyType_Slot slots[] = {type_slot(Py_tp_new, field_new),         type_slot(Py_tp_dealloc, field_dealloc),
                           type_slot(Py_tp_descr_get, field_get),   type_slot(Py_tp_descr_set, field_set),
                           type_slot(Py_tp_methods, field_methods), {0, nullptr}};
    PyType_Spec spec = {"utils._Field", sizeof(Field), 0, Py_TPFLAGS_DEFAULT, slots};
    owner_attribute = PyUnicode_InternFromString("_owner");
    field_type = owner_attribute ? PyType_FromSpec(&spec) : nullptr;
  }
  return field_type && PyModule_AddObjectRef(module, "_Field", field_type) == 0;
}

} // namespace orchestrate::runtime
