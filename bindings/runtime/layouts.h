// An array's shape, strides and element type, in each protocol's words, as a Region. Only arrays.cpp includes this.
#pragma once

#include "arrays.h"

namespace orchestrate::runtime {

inline constexpr int most_dimensions = 64;

struct Shape {
  int dimensions;
  const int64_t* lengths;
  /// Null for C's order.
  const int64_t* strides;
  /// The bytes that a stride of 1 stands for.
  int64_t stride_unit;

  int64_t stride(int axis) const { return strides[axis] * stride_unit; }
};

/// The bytes from the first element to the first gap, whatever the order of the axes.
inline int64_t leading_run(const Shape& shape, int64_t item_size) {
  int64_t run = item_size;
  for (int axis = shape.dimensions - 1; axis >= 0; --axis) {
    if (shape.lengths[axis] > 1 && shape.stride(axis) == run) {
      run *= shape.lengths[axis];
      axis = shape.dimensions; // any axis may continue the longer run
    }
  }
  return run;
}

/// Sets the sizes of a region whose element is known.
inline bool measure(const Shape& shape, Region& region) {
  const int64_t item_size = region.element.size;
  int64_t content = item_size;
  bool is_in_c_order = true;
  for (int axis = shape.dimensions - 1; axis >= 0; --axis) {
    const int64_t length = shape.lengths[axis];
    is_in_c_order = is_in_c_order && (!shape.strides || length == 1 || shape.stride(axis) == content);
    if (ORCHESTRATE_UNLIKELY(length < 0 || __builtin_mul_overflow(content, length, &content))) {
      return raise_error(PyExc_ValueError, "the array reports a shape that no memory has");
    }
  }
  region.size = region.contiguous_size = region.content_size = content;
  if (ORCHESTRATE_LIKELY(is_in_c_order) || content == 0) {
    return true;
  }
  region.contiguous_size = leading_run(shape, item_size);
  region.size = item_size;
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    if (shape.stride(axis) > 0) {
      region.size += (shape.lengths[axis] - 1) * shape.stride(axis);
    }
  }
  return true;
}

/// The array's axes, as `_layouts.py` takes them.
__attribute__((cold)) inline PyObject* layout_to_python(const Shape& shape, const Region& region) {
  const auto size = static_cast<Py_ssize_t>(shape.dimensions * sizeof(int64_t));
  return call_helper("_layouts", "unpack", "(y#y#LI)", shape.lengths, size, shape.strides, size,
                     static_cast<long long>(shape.stride_unit), region.element.size);
}

/// From a format of the `struct` module, which is null if the object would not tell it.
inline Element element_of_format(const char* format, Py_ssize_t item_size) {
  Element element = {ElementKind::opaque, false, item_size > 0 ? static_cast<uint32_t>(item_size) : 1};
  if (!format) {
    return element;
  }
  if (*format == '<' || *format == '=' || *format == '@' || *format == '>' || *format == '!') {
    element.is_swapped = item_size > 1 && (*format == '>' || *format == '!');
    ++format;
  }
  switch (*format) {
  case '?': element.kind = ElementKind::boolean; break;
  case 'b':
  case 'h':
  case 'i':
  case 'l':
  case 'q':
  case 'n': element.kind = ElementKind::signed_integer; break;
  case 'B':
  case 'H':
  case 'I':
  case 'L':
  case 'Q':
  case 'N':
  case 'P': element.kind = ElementKind::unsigned_integer; break;
  case 'e':
  case 'f':
  case 'd':
  case 'g': element.kind = ElementKind::floating; break;
  case 'F':
  case 'D': element.kind = ElementKind::complex; break;
  case 'Z': element.kind = format[1] ? ElementKind::complex : ElementKind::opaque; break;
  default: break;
  }
  return element;
}

/// From a type string of the array interface, such as "<f4".
inline bool element_of_type_string(const char* text, Element& element) {
  const size_t length = strlen(text);
  uint32_t size = 0;
  for (size_t i = 2; i < length && text[i] >= '0' && text[i] <= '9'; ++i) {
    size = 10 * size + (text[i] - '0');
  }
  if (size == 0 || text[1] == 'O') {
    return raise_error(PyExc_TypeError, "an array of the type '%s' holds nothing that C can read", text);
  }
  element = {ElementKind::opaque, size > 1 && text[0] == '>', size};
  switch (text[1]) {
  case 'b': element.kind = ElementKind::boolean; break;
  case 'i': element.kind = ElementKind::signed_integer; break;
  case 'u': element.kind = ElementKind::unsigned_integer; break;
  case 'f': element.kind = ElementKind::floating; break;
  case 'c': element.kind = ElementKind::complex; break;
  default: break;
  }
  return true;
}

} // namespace orchestrate::runtime
