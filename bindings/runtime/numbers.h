// A pointer to one value, such as BLAS's `alpha`, takes a Python number, and one that is written may be left out
// and returned. Only checks.cpp includes this.
#pragma once

#include "call.h"

namespace orchestrate::runtime {

/// Enough for a complex double.
inline constexpr size_t widest_number = 16;

/// The scalar of a float or a double, or of each half of a complex one. Otherwise `none`.
inline Scalar real_scalar(Element element) {
  const bool is_complex = element.kind == ElementKind::complex;
  if (!is_complex && element.kind != ElementKind::floating) {
    return Scalar::none;
  }
  switch (is_complex ? element.size / 2 : element.size) {
  case sizeof(float): return Scalar::float32;
  case sizeof(double): return Scalar::float64;
  default: return Scalar::none;
  }
}

inline bool store_real(PyObject* number, Scalar scalar, char* memory) {
  Slot slot;
  if (!number || !to_scalar(number, scalar, slot)) {
    return false;
  }
  memcpy(memory, &slot, traits(scalar).size);
  return true;
}

/// The runtime's own storage is on the host, where the library must be looking.
inline bool Call::require_host_mode(int i) {
  if (place_of(i) != Place::device) {
    return true;
  }
  if (parameters_[i].place == Place::pointer_mode) {
    return raise_error(PyExc_TypeError, "the handle is in device pointer mode, so this must be device memory");
  }
  return raise_error(PyExc_TypeError, "this must be device memory");
}

inline bool Call::store_number(int i) {
  Argument& argument = arguments_[i];
  PyObject* const number = argument.given;
  const Element element = element_of(i);
  if (element.kind < ElementKind::floating) {
    // NumPy's float64 is a Python float, and memory too.
    return to_region(number, scratch_, argument.region) && pass_region(i) && check_memory(i);
  }
  if (PyComplex_Check(number) && element.kind != ElementKind::complex) {
    return raise_expected("a real number", number);
  }
  char* const memory = require_host_mode(i) ? allocate(i, 1, widest_number) : nullptr;
  slots_[i].pointer = memory;
  if (!memory) {
    return false;
  }
  const Scalar real = real_scalar(element);
  if (real == Scalar::none) {
    const Ref bytes(
        call_helper("_elements", "pack_number", "(OiI)", number, static_cast<int>(element.kind), element.size));
    return bytes && memcpy(memory, PyBytes_AsString(bytes), element.size);
  }
  if (!PyComplex_Check(number)) {
    return store_real(number, real, memory);
  }
  return store_real(Ref(PyFloat_FromDouble(PyComplex_RealAsDouble(number))), real, memory) &&
         store_real(Ref(PyFloat_FromDouble(PyComplex_ImagAsDouble(number))), real, memory + element.size / 2);
}

inline bool Call::supply_number(int i) {
  if (element_of(i).kind == ElementKind::opaque) {
    return raise_error(PyExc_TypeError, "its type is not known, so it cannot be returned; pass memory for it");
  }
  slots_[i].pointer = require_host_mode(i) ? allocate(i, 1, widest_number) : nullptr;
  return slots_[i].pointer != nullptr;
}

// NOLINTNEXTLINE(misc-definitions-in-headers): one source includes this, and links.cpp calls into it
PyObject* Call::number_to_python(int i) {
  const Element element = element_of(i);
  const char* const memory = static_cast<const char*>(slots_[i].pointer);
  if (element.kind == ElementKind::floating && real_scalar(element) != Scalar::none) {
    return from_scalar(memory, real_scalar(element));
  }
  if (is_integer(element.kind) && !parameters_[i].type_formula) {
    return from_scalar(memory, counter_scalar(parameters_[i]));
  }
  return call_helper("_elements", "unpack_number", "(y#i)", memory, static_cast<Py_ssize_t>(element.size),
                     static_cast<int>(element.kind));
}

} // namespace orchestrate::runtime
