// Numbers and handles between Python and C. Stored bytes are little-endian, as on every platform
// that CUDA supports.
#pragma once

#include "utils.h"

namespace orchestrate::runtime {

using tables::Scalar;
using tables::Slot;

struct ScalarTraits {
  uint8_t size;
  int64_t least;
  /// Of the values that an int64 holds.
  int64_t most;
};

inline const ScalarTraits& traits(Scalar scalar) {
  static constexpr ScalarTraits all[] = {{0, 1, 0},
                                         {1, 0, 1},
                                         {1, INT8_MIN, INT8_MAX},
                                         {1, 0, UINT8_MAX},
                                         {2, INT16_MIN, INT16_MAX},
                                         {2, 0, UINT16_MAX},
                                         {4, INT32_MIN, INT32_MAX},
                                         {4, 0, UINT32_MAX},
                                         {8, INT64_MIN, INT64_MAX},
                                         {8, 0, INT64_MAX},
                                         {4, 1, 0},
                                         {8, 1, 0},
                                         {8, 0, INT64_MAX},
                                         {8, 1, 0},
                                         {0, 1, 0}};
  return all[static_cast<int>(scalar)];
}

/// Takes an int that is in range, which is nearly every argument, and raises nothing.
inline bool quick_integer(PyObject* object, Scalar scalar, Slot& slot) {
  if (__builtin_expect(!PyLong_CheckExact(object), 0) && !PyLong_Check(object)) {
    return false;
  }
  // The leanest of the conversions in the limited API.
  slot.integer = PyLong_AsSsize_t(object);
  if (__builtin_expect(slot.integer == -1, 0) && PyErr_Occurred()) {
    PyErr_Clear();
    return false;
  }
  return slot.integer >= traits(scalar).least && slot.integer <= traits(scalar).most;
}

/// Whether an object is an integer or wraps one, as handle classes and NumPy integers do, and is
/// no array.
bool is_integer_like(PyObject* object);

/// Checks the range. The slot's first bytes then hold the C value.
bool to_scalar(PyObject* object, Scalar scalar, Slot& slot);

template <typename Value> Value load(const void* memory) {
  Value value;
  memcpy(&value, memory, sizeof value);
  return value;
}

int64_t load_integer(const void* memory, Scalar scalar);

/// `members` maps an enum's integers to their Python form; it may be null.
PyObject* from_any_scalar(const void* memory, Scalar scalar, PyObject* members);

/// The same, with no detour for the commonest types.
inline PyObject* from_scalar(const void* memory, Scalar scalar, PyObject* members = nullptr) {
  if (!members && scalar == Scalar::int32) {
    return PyLong_FromLong(load<int32_t>(memory));
  }
  if (!members && scalar == Scalar::uint32) {
    return PyLong_FromLong(load<uint32_t>(memory));
  }
  if (!members && (scalar == Scalar::uint64 || scalar == Scalar::address) && load<int64_t>(memory) >= 0) {
    return PyLong_FromLongLong(load<int64_t>(memory));
  }
  return from_any_scalar(memory, scalar, members);
}

/// Bytes that are not UTF-8 survive as surrogates.
PyObject* from_text(const char* text, size_t length);

} // namespace orchestrate::runtime
