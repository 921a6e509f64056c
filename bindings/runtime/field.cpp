// The type `_Field`: the descriptor that reads and writes a struct's numbers, bitfields and pointers,
// and views its nested structs, without running Python code. `_fields.py` makes these.

#include "block.h"
#include "system.h"

namespace orchestrate::runtime {
namespace {

struct Field {
  PyObject base;
  PyObject* name;
  /// For an enum: its members by value.
  PyObject* members;
  /// For a nested struct: its class.
  PyObject* struct_class;
  /// For a pointer, a struct or the count of an array: the function that sets it, unless a plain store will do.
  PyObject* setter;
  /// For a pointer: a container of the addresses for which a plain store will not do.
  PyObject* watched;
  /// The class that has the field. Its instances are known to be blocks with no further test.
  PyObject* declaring_class;
  Py_ssize_t offset;
  /// The bytes that it touches.
  Py_ssize_t size;
  /// The largest int that it takes with no more than a store. Negative if there is none.
  int64_t most_stored_plainly;
  /// For a bitfield: its position within the byte at `offset`, and its width.
  int shift;
  int width;
  Scalar scalar;
  /// Whether it is a whole four or eight bytes.
  bool is_word;
};

/// A bitfield of 64 bits can touch nine bytes.
__extension__ using Bits = unsigned __int128;

PyObject* field_type;

PyObject* new_reference_unless_none(PyObject* object) { return object == Py_None ? nullptr : Py_NewRef(object); }

/// utils.pyi has the signature.
PyObject* field_new(PyObject* type, PyObject* arguments, PyObject* keywords) {
  static const char* names[] = {"name",    "offset",       "size",   "scalar",  "shift", "width",
                                "members", "struct_class", "setter", "watched", nullptr};
  Field given = {};
  given.members = given.struct_class = given.setter = given.watched = Py_None;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "Unnb|$iiOOOO", const_cast<char**>(names), &given.name,
                                   &given.offset, &given.size, &given.scalar, &given.shift, &given.width,
                                   &given.members, &given.struct_class, &given.setter, &given.watched)) {
    return nullptr;
  }
  auto* const field = allocate_object<Field>(type);
  if (field) {
    field->name = Py_NewRef(given.name);
    field->members = new_reference_unless_none(given.members);
    field->struct_class = new_reference_unless_none(given.struct_class);
    field->setter = new_reference_unless_none(given.setter);
    field->watched = new_reference_unless_none(given.watched);
    field->offset = given.offset;
    field->size = given.size;
    field->shift = given.shift;
    field->width = given.width;
    field->scalar = given.scalar;
    field->is_word = given.width == 0 && (given.size == 4 || given.size == 8);
    const bool is_plain_integer = field->is_word && !field->setter && is_in_range(0, given.scalar);
    field->most_stored_plainly = is_plain_integer ? traits(given.scalar).most : -1;
  }
  return reinterpret_cast<PyObject*>(field);
}

void field_dealloc(PyObject* self) {
  const Field& field = *reinterpret_cast<Field*>(self);
  Py_DecRef(field.name);
  Py_DecRef(field.members);
  Py_DecRef(field.struct_class);
  Py_DecRef(field.setter);
  Py_DecRef(field.watched);
  Py_DecRef(field.declaring_class);
  free_object(self);
}

/// Python calls `__set_name__(class, name)` when it makes the class that has the field.
PyObject* field_set_name(PyObject* self, PyObject* arguments) {
  Field& field = *reinterpret_cast<Field*>(self);
  PyObject* declaring_class = nullptr;
  PyObject* name = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!O", &PyType_Type, &declaring_class, &name)) {
    return nullptr;
  }
  if (!field.declaring_class && PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(declaring_class), block_type)) {
    field.declaring_class = Py_NewRef(declaring_class);
  }
  return Py_NewRef(Py_None);
}

inline bool has_declaring_class(const Field& field, PyObject* object) {
  return reinterpret_cast<PyObject*>(Py_TYPE(object)) == field.declaring_class;
}

/// Whether a block is one struct, with room for the field.
inline bool holds(const Block& block, const Field& field) {
  return block.length == 1 && field.offset + field.size <= block.size;
}

/// The same for any object.
inline bool is_struct_with(const Field& field, PyObject* object) {
  return (has_declaring_class(field, object) || as_block(object)) && holds(block_of(object), field);
}

/// The value of a bitfield that is in the lowest of `bits`.
int64_t extend_bits(const Field& field, Bits bits) {
  const int unused = 64 - field.width;
  const uint64_t at_top = static_cast<uint64_t>(bits) << unused;
  if (traits(field.scalar).least < 0) {
    return static_cast<int64_t>(at_top) >> unused;
  }
  return static_cast<int64_t>(at_top >> unused);
}

// The rarer cases are not inlined, so that reading or writing a plain number saves few registers.

__attribute__((noinline)) PyObject* get_bits(const Field& field, const char* memory) {
  Bits bits = 0;
  memcpy(&bits, memory, field.size);
  const int64_t value = extend_bits(field, bits >> field.shift);
  return from_scalar(&value, field.scalar, field.members);
}

__attribute__((noinline)) PyObject* get_struct(const Field& field, char* memory, PyObject* object) {
  Ref view(new_view(field.struct_class, memory, field.size, 1, block_of(object).readonly));
  // A subclass may have attributes or a finalizer of its own.
  const Field* const kept_for = has_declaring_class(field, object) ? &field : nullptr;
  return view && attach_view(view, object, kept_for) ? view.release() : nullptr;
}

/// The bytes may be those of another member of a union, or have come from another process.
__attribute__((noinline)) PyObject* get_string(const Field& field, const char* memory) {
  char* const text = load<char*>(memory);
  if (text && !system::is_mapped(text)) {
    return PyErr_Format(PyExc_ValueError, "cannot read %U: there is no memory at %p", field.name, text);
  }
  return from_scalar(memory, Scalar::string);
}

PyObject* field_get(PyObject* self, PyObject* object, PyObject* /*type*/) {
  const Field& field = *reinterpret_cast<Field*>(self);
  if (!object) { // read from the class
    return Py_NewRef(self);
  }
  if (!is_struct_with(field, object)) { // an array of structs gives this field of them all
    return PyObject_GetItem(object, field.name);
  }
  char* const memory = block_of(object).data + field.offset;
  if (field.scalar == Scalar::record) {
    PyObject* const kept = kept_view(block_of(object), &field);
    return kept ? kept : get_struct(field, memory, object);
  }
  if (field.scalar == Scalar::string) {
    return get_string(field, memory);
  }
  if (field.width) {
    return get_bits(field, memory);
  }
  return from_scalar(memory, field.scalar, field.members);
}

/// `number` is `value`, converted.
bool set_bits(const Field& field, char* memory, int64_t number, PyObject* value) {
  const Bits bits = static_cast<uint64_t>(number);
  if (extend_bits(field, bits) != number) {
    return raise_error(PyExc_OverflowError, "%R does not fit the %d bits of %U", value, field.width, field.name);
  }
  const Bits mask = ((Bits{1} << field.width) - 1) << field.shift;
  Bits around = 0;
  memcpy(&around, memory, field.size);
  around = (around & ~mask) | ((bits << field.shift) & mask);
  memcpy(memory, &around, field.size);
  return true;
}

bool refuse_change(const Field& field, const char* reason) {
  return raise_error(PyExc_ValueError, "cannot change %U: %s", field.name, reason);
}

/// `value` is null for a `del`.
inline bool assign(const Field& field, PyObject* object, PyObject* value) {
  if (!value) {
    return refuse_change(field, "fields cannot be deleted");
  }
  if (!is_struct_with(field, object)) {
    return refuse_change(field, "this is an array of structs; index it first");
  }
  if (block_of(object).readonly) {
    return refuse_change(field, "the struct is read-only");
  }
  if (field.setter) {
    return Ref(PyObject_CallFunctionObjArgs(field.setter, object, value, nullptr)) != nullptr;
  }
  Slot slot;
  if (!quick_integer(value, field.scalar, slot) && !to_scalar(value, field.scalar, slot)) {
    return false;
  }
  char* const memory = block_of(object).data + field.offset;
  if (field.width) {
    return set_bits(field, memory, slot.integer, value);
  }
  memcpy(memory, &slot, field.size);
  return true;
}

__attribute__((noinline)) int set_any(const Field& field, PyObject* object, PyObject* value) {
  return assign(field, object, value) ? 0 : -1;
}

/// `size` is four or eight.
inline void store_word(char* memory, Py_ssize_t size, int64_t value) {
  if (size == 4) {
    memcpy(memory, &value, 4);
  } else {
    memcpy(memory, &value, 8);
  }
}

inline bool is_watched(const Field& field, PyObject* address) {
  if (PyDict_CheckExact(field.watched) && PyDict_Size(field.watched) == 0) { // spares the hashing
    return false;
  }
  const int found = PySequence_Contains(field.watched, address);
  if (found < 0) {
    PyErr_Clear();
  }
  return found != 0;
}

/// Stores an int into a word, be it a count or a pointer. Any other case, and so every mistake, goes to `set_any`.
__attribute__((noinline)) int set_word(const Field& field, PyObject* object, PyObject* value) {
  if (!has_declaring_class(field, object) || !value || !field.is_word) {
    return set_any(field, object, value);
  }
  const Block& block = block_of(object);
  // Only the setter can let go of a pointer's old target, or compare a count with it.
  if (!holds(block, field) || block.readonly || (field.setter && block.holds_references)) {
    return set_any(field, object, value);
  }
  Slot slot;
  if (!quick_integer(value, field.scalar, slot) || (field.watched && is_watched(field, value))) {
    return set_any(field, object, value);
  }
  store_word(block.data + field.offset, field.size, slot.integer);
  return 0;
}

/// Most assignments put a short int into a plain integer. Every instruction here shows in their benchmark.
int field_set(PyObject* self, PyObject* object, PyObject* value) {
  const Field& field = *reinterpret_cast<Field*>(self);
  int64_t number = 0;
  if (ORCHESTRATE_LIKELY(has_declaring_class(field, object) && value && PyLong_CheckExact(value) &&
                         read_short_int(value, number) && number <= field.most_stored_plainly)) {
    if (const Block& block = block_of(object); ORCHESTRATE_LIKELY(holds(block, field) && !block.readonly)) {
      store_word(block.data + field.offset, field.size, number);
      return 0;
    }
  }
  return set_word(field, object, value);
}

PyMethodDef field_methods[] = {{"__set_name__", field_set_name, METH_VARARGS, nullptr}, {nullptr, nullptr, 0, nullptr}};

} // namespace

bool add_field_type(PyObject* module) {
  if (!field_type) {
    PyType_Slot slots[] = {type_slot(Py_tp_new, field_new),         type_slot(Py_tp_dealloc, field_dealloc),
                           type_slot(Py_tp_descr_get, field_get),   type_slot(Py_tp_descr_set, field_set),
                           type_slot(Py_tp_methods, field_methods), {0, nullptr}};
    PyType_Spec spec = type_spec("utils._Field", sizeof(Field), slots);
    field_type = PyType_FromSpec(&spec);
  }
  return field_type && PyModule_AddObjectRef(module, "_Field", field_type) == 0;
}

} // namespace orchestrate::runtime
