// The types `_Handle` and `_HandleClass`.

#include "handle.h"

#include "scalars.h"

namespace orchestrate::runtime {

PyTypeObject* handle_metaclass;

namespace {

PyObject* handle_type;

Handle& handle_of(PyObject* self) { return *reinterpret_cast<Handle*>(self); }

/// `handle` is new, or null after a failure.
PyObject* with_value(Handle* handle, const void* memory, Scalar scalar) {
  if (handle) {
    handle->place = &handle->own;
    handle->own.integer = traits(scalar).size == sizeof(Slot) ? load<int64_t>(memory) : load_integer(memory, scalar);
    handle->scalar = scalar;
  }
  return reinterpret_cast<PyObject*>(handle);
}

PyObject* handle_new(PyObject* type, PyObject* arguments, PyObject* keywords) {
  static const char* names[] = {"init_value", "_ptr", nullptr};
  PyObject* value = nullptr;
  PyObject* viewed = nullptr;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|OO", const_cast<char**>(names), &value, &viewed)) {
    return nullptr;
  }
  const Ref code(PyObject_GetAttr(type, runtime::names.scalar));
  if (!code) {
    return nullptr;
  }
  const auto scalar = static_cast<Scalar>(PyLong_AsLong(code));
  Slot number = {};
  Slot place = {};
  // As a plain integer, since None and what merely stands for a pointer are no value for a new handle.
  const Scalar taken = scalar == Scalar::address ? Scalar::uint64 : scalar;
  if ((value && !quick_integer(value, taken, number) && !to_scalar(value, taken, number)) ||
      (viewed && !to_scalar(viewed, Scalar::uint64, place))) {
    return nullptr;
  }
  PyObject* const made = with_value(allocate_object<Handle>(type), &number, scalar);
  if (made && place.pointer) {
    handle_of(made).place = place.pointer;
  }
  return made;
}

PyObject* handle_value(PyObject* self) { return from_scalar(handle_of(self).place, handle_of(self).scalar); }

int64_t bits_of(PyObject* self) { return load_integer(handle_of(self).place, handle_of(self).scalar); }

Py_hash_t handle_hash(PyObject* self) {
  const int64_t bits = bits_of(self);
  return bits == -1 ? -2 : bits;
}

/// 1 if two handle classes are of one C type, as those of two modules can be; -1 after a failure.
int are_one_kind(PyObject* first, PyObject* second) {
  if (first == second) {
    return 1;
  }
  const Ref one(PyObject_GetAttrString(first, "_c_type"));
  const Ref other(one ? PyObject_GetAttrString(second, "_c_type") : nullptr);
  return other ? PyObject_RichCompareBool(one, other, Py_EQ) : -1;
}

PyObject* class_of(PyObject* object) { return reinterpret_cast<PyObject*>(Py_TYPE(object)); }

PyObject* handle_compare(PyObject* self, PyObject* other, int operation) {
  if ((operation != Py_EQ && operation != Py_NE) || !as_handle(other)) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  const int are_equal = bits_of(self) == bits_of(other) ? are_one_kind(class_of(self), class_of(other)) : 0;
  return are_equal < 0 ? nullptr : PyBool_FromLong(are_equal == (operation == Py_EQ));
}

PyObject* handle_address(PyObject* self, PyObject* /*unused*/) { return PyLong_FromVoidPtr(handle_of(self).place); }

PyMethodDef handle_methods[] = {
    {"getPtr", handle_address, METH_NOARGS, "getPtr($self, /)\n--\n\nThe address at which the value is stored."},
    {nullptr, nullptr, 0, nullptr}};

/// Makes a `cudaStream_t` an instance of `CUstream`, though neither module imports the other.
PyObject* has_instance(PyObject* type, PyObject* object) {
  if (!as_handle(object) || PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(type))) {
    return PyBool_FromLong(as_handle(object) != nullptr);
  }
  const int is_so = are_one_kind(type, class_of(object));
  return is_so < 0 ? nullptr : PyBool_FromLong(is_so);
}

/// A class statement would have the garbage collector track each handle, which makes one slower to make and to free.
PyObject* make_plain_class(PyObject* /*unused*/, PyObject* /*no_arguments*/) {
  PyType_Slot slots[] = {type_slot(Py_tp_dealloc, free_object), {0, nullptr}};
  PyType_Spec spec = type_spec("utils.Handle", sizeof(Handle), slots);
  spec.flags |= Py_TPFLAGS_BASETYPE;
  PyObject* const made = PyType_FromSpecWithBases(&spec, handle_type);
  if (made) {
    // Python 3.11 cannot be told the metaclass. This one adds nothing to the layout of `type`.
    Py_SET_TYPE(made, reinterpret_cast<PyTypeObject*>(Py_NewRef(reinterpret_cast<PyObject*>(handle_metaclass))));
  }
  return made;
}

PyMethodDef handle_class_methods[] = {{"__instancecheck__", has_instance, METH_O, nullptr},
                                      {"_make", make_plain_class, METH_NOARGS | METH_STATIC, nullptr},
                                      {nullptr, nullptr, 0, nullptr}};

bool make_handle_types() {
  PyType_Slot class_slots[] = {type_slot(Py_tp_methods, handle_class_methods), {0, nullptr}};
  PyType_Spec class_spec = type_spec("utils._HandleClass", 0, class_slots);
  handle_metaclass =
      reinterpret_cast<PyTypeObject*>(PyType_FromSpecWithBases(&class_spec, reinterpret_cast<PyObject*>(&PyType_Type)));
  PyType_Slot slots[] = {type_slot(Py_tp_new, handle_new),         type_slot(Py_tp_dealloc, free_object),
                         type_slot(Py_nb_int, handle_value),       type_slot(Py_nb_index, handle_value),
                         type_slot(Py_tp_hash, handle_hash),       type_slot(Py_tp_richcompare, handle_compare),
                         type_slot(Py_tp_methods, handle_methods), {0, nullptr}};
  PyType_Spec spec = type_spec("utils._Handle", sizeof(Handle), slots);
  spec.flags |= Py_TPFLAGS_BASETYPE;
  handle_type = handle_metaclass ? PyType_FromSpec(&spec) : nullptr;
  return handle_type != nullptr;
}

} // namespace

PyObject* new_handle(PyObject* type, const void* memory, Scalar scalar) {
  return with_value(PyObject_New(Handle, reinterpret_cast<PyTypeObject*>(type)), memory, scalar);
}

bool add_handle_types(PyObject* module) {
  return (handle_type || make_handle_types()) && PyModule_AddObjectRef(module, "_Handle", handle_type) == 0 &&
         PyModule_AddObjectRef(module, "_HandleClass", reinterpret_cast<PyObject*>(handle_metaclass)) == 0;
}

} // namespace orchestrate::runtime
