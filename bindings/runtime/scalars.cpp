// The full conversions of numbers and handles, with the errors that they raise.

#include "scalars.h"

#include "arrays.h"

namespace orchestrate::runtime {
namespace {

bool has_slot(PyObject* object, int slot) { return PyType_GetSlot(Py_TYPE(object), slot) != nullptr; }

/// The int that an object is or wraps.
PyObject* unwrap_integer(PyObject* object, Scalar scalar) {
  if (PyIndex_Check(object)) {
    return PyNumber_Index(object);
  }
  if (is_integer_like(object)) {
    return PyNumber_Long(object);
  }
  raise_expected(scalar == Scalar::address ? "a handle as an int, or None" : "an int", object);
  return nullptr;
}

bool to_integer(PyObject* object, Scalar scalar, Slot& slot) {
  const Ref number(unwrap_integer(object, scalar));
  if (!number) {
    return false;
  }
  if (quick_integer(number, scalar, slot)) {
    return true;
  }
  unsigned long long most = traits(scalar).most;
  if (scalar == Scalar::uint64 || scalar == Scalar::address) {
    // The upper half of these is beyond `quick_integer`.
    most = UINT64_MAX;
    slot.integer = static_cast<int64_t>(PyLong_AsUnsignedLongLong(number));
    if (!PyErr_Occurred()) {
      return true;
    }
    PyErr_Clear();
  }
  return raise_error(PyExc_OverflowError, "%R is outside the range %lld to %llu", static_cast<PyObject*>(number),
                     static_cast<long long>(traits(scalar).least), most);
}

bool to_handle(PyObject* object, Slot& slot) {
  if (object == Py_None) {
    slot.pointer = nullptr;
    return true;
  }
  if (is_integer_like(object)) {
    return to_integer(object, Scalar::address, slot);
  }
  if (read_ctypes_pointer(object, slot.pointer)) {
    return true;
  }
  if (!PyObject_HasAttrString(object, "__cuda_stream__")) {
    return to_integer(object, Scalar::address, slot);
  }
  const Ref version_and_handle(PyObject_CallMethod(object, "__cuda_stream__", nullptr));
  if (!version_and_handle) {
    return false;
  }
  const Ref handle(PySequence_GetItem(version_and_handle, 1));
  return handle && to_integer(handle, Scalar::address, slot);
}

bool to_floating(PyObject* object, Scalar scalar, Slot& slot) {
  const double value = PyFloat_AsDouble(object);
  if (value == -1 && PyErr_Occurred()) {
    return false;
  }
  if (scalar == Scalar::float64) {
    slot.float64 = value;
    return true;
  }
  slot.float32 = static_cast<float>(value);
  if (__builtin_isinf(slot.float32) && !__builtin_isinf(value)) {
    return raise_error(PyExc_OverflowError, "%R is too large for a C float", object);
  }
  return true;
}

PyObject* from_c_string(const char* text) {
  if (!text) {
    return Py_NewRef(Py_None);
  }
  return from_text(text, strlen(text));
}

PyObject* from_integer(const void* memory, Scalar scalar) {
  const int64_t value = load_integer(memory, scalar);
  if (value < 0 && traits(scalar).least == 0) {
    return PyLong_FromUnsignedLongLong(value);
  }
  return PyLong_FromLongLong(value);
}

PyObject* from_enum(const void* memory, Scalar scalar, PyObject* members) {
  PyObject* const number = from_scalar(memory, scalar);
  if (!number) {
    return nullptr;
  }
  PyObject* const member = PyObject_GetItem(members, number);
  Py_DECREF(number);
  return member;
}

/// _scalar_formats() -> {name: format}, in the order of Scalar.
PyObject* scalar_formats(PyObject* /*module*/, PyObject* /*unused*/) {
#define ORCHESTRATE_ITEM_CODES(enumerator, name, format) "ss"
#define ORCHESTRATE_ITEM(enumerator, name, format) , name, format
  return Py_BuildValue("{" ORCHESTRATE_SCALARS(ORCHESTRATE_ITEM_CODES) "}" ORCHESTRATE_SCALARS(ORCHESTRATE_ITEM));
#undef ORCHESTRATE_ITEM_CODES
#undef ORCHESTRATE_ITEM
}

} // namespace

__attribute__((noinline)) bool quick_integer(PyObject* object, Scalar scalar, Slot& slot) {
  // In the limited API the exact test is one comparison, and the other is a call.
  if (!PyLong_CheckExact(object) && !PyLong_Check(object)) {
    return false;
  }
  if (!read_short_int(object, slot.integer)) {
    // The leanest of the conversions in the limited API.
    slot.integer = PyLong_AsSsize_t(object);
    if (slot.integer == -1 && PyErr_Occurred()) {
      PyErr_Clear();
      return false;
    }
  }
  return is_in_range(slot.integer, scalar);
}

PyMethodDef scalar_functions[] = {
    {"_scalar_formats", scalar_formats, METH_NOARGS, nullptr},
    {nullptr, nullptr, 0, nullptr},
};

bool is_integer_like(PyObject* object) {
  if (PyLong_Check(object)) {
    return true;
  }
  // An array of one item converts to an int too, but stands for its memory.
  if (has_slot(object, Py_mp_length) || has_slot(object, Py_sq_length)) {
    return false;
  }
  return PyIndex_Check(object) || (has_slot(object, Py_nb_int) && !has_slot(object, Py_nb_float));
}

bool to_scalar(PyObject* object, Scalar scalar, Slot& slot) {
  if (quick_handle(object, scalar, slot)) {
    return true;
  }
  if (is_floating(scalar)) {
    return to_floating(object, scalar, slot);
  }
  if (scalar == Scalar::address) {
    return to_handle(object, slot);
  }
  if (scalar == Scalar::boolean && !PyIndex_Check(object) && !PyFloat_Check(object) && has_slot(object, Py_nb_int)) {
    slot.integer = PyObject_IsTrue(object); // NumPy's bool is no integer
    return slot.integer >= 0;
  }
  return to_integer(object, scalar, slot);
}

int64_t load_integer(const void* memory, Scalar scalar) {
  switch (scalar) {
  case Scalar::int32: return load<int32_t>(memory);
  case Scalar::uint32: return load<uint32_t>(memory);
  case Scalar::int16: return load<int16_t>(memory);
  case Scalar::uint16: return load<uint16_t>(memory);
  case Scalar::int8: return load<int8_t>(memory);
  case Scalar::boolean:
  case Scalar::uint8: return load<uint8_t>(memory);
  default: return load<int64_t>(memory);
  }
}

PyObject* from_any_scalar(const void* memory, Scalar scalar, PyObject* members) {
  if (scalar == Scalar::float32) { // first, where it runs before any register is saved
    return PyFloat_FromDouble(load<float>(memory));
  }
  if (members) {
    return is_handle_class(members) ? new_handle(members, memory, scalar) : from_enum(memory, scalar, members);
  }
  switch (scalar) {
  case Scalar::boolean: return PyBool_FromLong(load<uint8_t>(memory));
  case Scalar::float64: return PyFloat_FromDouble(load<double>(memory));
  case Scalar::string: return from_c_string(load<const char*>(memory));
  default: return from_integer(memory, scalar);
  }
}

PyObject* from_text(const char* text, size_t length) {
  return PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(length), "surrogateescape");
}

} // namespace orchestrate::runtime
