// Numbers and handles between Python and C. Stored bytes are little-endian, as on every platform
// that CUDA supports, so a narrow integer is the first bytes of a wide one.
#pragma once

#include "handle.h"
#include "short_ints.h"

namespace orchestrate::runtime {

using tables::Scalar;
using tables::Slot;

struct ScalarTraits {
  uint8_t size = 0;
  /// The ints that it holds, as far as an int64 holds them too. The range is empty unless it is an
  /// integer, so one test of the range also tests the type.
  int64_t least = 1;
  int64_t most = 0;
};

template <typename Stored> constexpr ScalarTraits stored_as() {
  ScalarTraits traits;
  traits.size = sizeof(Stored);
  return traits;
}

template <typename Stored> constexpr ScalarTraits integer_between(int64_t least, int64_t most) {
  ScalarTraits traits = stored_as<Stored>();
  traits.least = least;
  traits.most = most;
  return traits;
}

constexpr ScalarTraits describe(Scalar scalar) {
  switch (scalar) {
  case Scalar::boolean: return integer_between<bool>(0, 1);
  case Scalar::int8: return integer_between<int8_t>(INT8_MIN, INT8_MAX);
  case Scalar::uint8: return integer_between<uint8_t>(0, UINT8_MAX);
  case Scalar::int16: return integer_between<int16_t>(INT16_MIN, INT16_MAX);
  case Scalar::uint16: return integer_between<uint16_t>(0, UINT16_MAX);
  case Scalar::int32: return integer_between<int32_t>(INT32_MIN, INT32_MAX);
  case Scalar::uint32: return integer_between<uint32_t>(0, UINT32_MAX);
  case Scalar::int64: return integer_between<int64_t>(INT64_MIN, INT64_MAX);
  case Scalar::uint64: return integer_between<uint64_t>(0, INT64_MAX);
  case Scalar::address: return integer_between<void*>(0, INT64_MAX);
  case Scalar::float32: return stored_as<float>();
  case Scalar::float64: return stored_as<double>();
  case Scalar::string: return stored_as<const char*>();
  case Scalar::none:
  case Scalar::record: break;
  }
  return {};
}

/// `describe` as a table, which costs a call one look-up.
inline const ScalarTraits& traits(Scalar scalar) {
#define ORCHESTRATE_TRAITS(enumerator, name, format) describe(Scalar::enumerator),
  static constexpr ScalarTraits all[] = {ORCHESTRATE_SCALARS(ORCHESTRATE_TRAITS)};
#undef ORCHESTRATE_TRAITS
  return all[static_cast<int>(scalar)];
}

inline bool is_floating(Scalar scalar) { return scalar == Scalar::float32 || scalar == Scalar::float64; }

inline bool is_in_range(int64_t value, Scalar scalar) {
  return value >= traits(scalar).least && value <= traits(scalar).most;
}

/// Takes a plain short int that is in range, which is nearly every argument, and makes no call.
inline bool quickest_integer(PyObject* object, Scalar scalar, Slot& slot) {
  return PyLong_CheckExact(object) && read_short_int(object, slot.integer) && is_in_range(slot.integer, scalar);
}

/// Takes any int that is in range, and raises nothing.
bool quick_integer(PyObject* object, Scalar scalar, Slot& slot);

/// Whether an object is an integer or wraps one, as handle classes and NumPy integers do, and is
/// no array.
bool is_integer_like(PyObject* object);

/// Checks the range. The slot's first bytes then hold the C value.
bool to_scalar(PyObject* object, Scalar scalar, Slot& slot);

/// Reads memory of any alignment.
template <typename Value> Value load(const void* memory) {
  Value value;
  memcpy(&value, memory, sizeof value);
  return value;
}

/// A uint64 or an address above INT64_MAX comes out negative.
int64_t load_integer(const void* memory, Scalar scalar);

/// Takes a classic handle whose value is in range, and raises nothing.
inline bool quick_handle(PyObject* object, Scalar scalar, Slot& slot) {
  const Handle* const handle = as_handle(object);
  if (!handle) {
    return false;
  }
  slot.integer = handle->place == &handle->own && traits(handle->scalar).size == sizeof slot
                     ? handle->own.integer
                     : load_integer(handle->place, handle->scalar);
  const bool has_lost_its_sign = slot.integer < 0 && traits(handle->scalar).least == 0;
  return !has_lost_its_sign && is_in_range(slot.integer, scalar);
}

/// Python is quickest with a `long`, but on Windows that has 32 bits.
inline PyObject* from_int64(int64_t value) {
  return sizeof(long) == sizeof value ? PyLong_FromLong(value) : PyLong_FromLongLong(value);
}

/// `members` maps an enum's integers to their Python form, or is a handle class. It may be null.
PyObject* from_any_scalar(const void* memory, Scalar scalar, PyObject* members);

/// The same, with no detour for the commonest types.
inline PyObject* from_scalar(const void* memory, Scalar scalar, PyObject* members = nullptr) {
  if (!members && scalar == Scalar::int32) {
    return PyLong_FromLong(load<int32_t>(memory));
  }
  if (!members && scalar == Scalar::uint32) {
    return from_int64(load<uint32_t>(memory));
  }
  if (!members && (scalar == Scalar::uint64 || scalar == Scalar::address) && load<int64_t>(memory) >= 0) {
    return PyLong_FromLongLong(load<int64_t>(memory));
  }
  return from_any_scalar(memory, scalar, members);
}

/// Bytes that are not UTF-8 survive as surrogates.
PyObject* from_text(const char* text, size_t length);

/// For `_internal.utils`.
extern PyMethodDef scalar_functions[];

} // namespace orchestrate::runtime
