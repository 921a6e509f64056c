#include "scalars.h"

namespace orchestrate::runtime {
namespace {

bool has_slot(PyObject* object, int slot) { return PyType_GetSlot(Py_TYPE(object), slot) != nullptr; }

bool to_integer(PyObject* object, Scalar scalar, Slot& slot) {
  const Ref number(PyIndex_Check(object)     ? PyNumber_Index(object)
                   : is_integer_like(object) ? PyNumber_Long(object)
                                             : nullptr);
  if (!number) {
    return !PyErr_Occurred() &&
           raise_expected(scalar == Scalar::address ? "a handle as an int, or None" : "an int", object);
  }
  if (quick_integer(number, scalar, slot)) {
    return true;
  }
  const bool full_range = scalar == Scalar::uint64 || scalar == Scalar::address;
  if (full_range) {
    slot.integer = static_cast<int64_t>(PyLong_AsUnsignedLongLong(number));
    if (!PyErr_Occurred()) {
      return true;
    }
    PyErr_Clear();
  }
  PyErr_Format(PyExc_OverflowError, "%R is outside the range %lld to %llu", static_cast<PyObject*>(number),
               static_cast<long long>(traits(scalar).least), full_range ? ~0ULL : traits(scalar).most);
  return false;
}

bool to_handle(PyObject* object, Slot& slot) {
  if (object == Py_None) {
    slot.pointer = nullptr;
    return true;
  }
  if (is_integer_like(object) || !PyObject_HasAttrString(object, "__cuda_stream__")) {
    return to_integer(object, Scalar::address, slot);
  }
  const Ref version_and_handle(PyObject_CallMethod(object, "__cuda_stream__", nullptr));
  const Ref handle(version_and_handle ? PySequence_GetItem(version_and_handle, 1) : nullptr);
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
    PyErr_Format(PyExc_OverflowError, "%R is too large for a C float", object);
    return false;
  }
  return true;
}

} // namespace

bool is_integer_like(PyObject* object) {
  return PyLong_Check(object) ||
         (!has_slot(object, Py_mp_length) && !has_slot(object, Py_sq_length) &&
          (PyIndex_Check(object) || (has_slot(object, Py_nb_int) && !has_slot(object, Py_nb_float))));
}

bool to_scalar(PyObject* object, Scalar scalar, Slot& slot) {
  if (scalar == Scalar::float32 || scalar == Scalar::float64) {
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
  Slot slot;
  slot.integer = load_integer(memory, scalar == Scalar::float32 ? Scalar::uint32 : scalar);
  switch (scalar) {
  case Scalar::boolean: return PyBool_FromLong(slot.integer);
  case Scalar::float32: return PyFloat_FromDouble(slot.float32);
  case Scalar::float64: return PyFloat_FromDouble(slot.float64);
  case Scalar::string:
    return slot.pointer ? from_text(static_cast<char*>(slot.pointer), strlen(static_cast<char*>(slot.pointer)))
                        : Py_NewRef(Py_None);
  default: break;
  }
  Ref number(slot.integer < 0 && traits(scalar).least == 0 ? PyLong_FromUnsignedLongLong(slot.integer)
                                                           : PyLong_FromLongLong(slot.integer));
  return number && members ? PyObject_GetItem(members, number) : number.release();
}

PyObject* from_text(const char* text, size_t length) {
  return PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(length), "surrogateescape");
}

} // namespace orchestrate::runtime
