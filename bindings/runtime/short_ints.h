// Reads an int from 0 up to 2**60, as counts and addresses are, straight from its object.
//
// The stable ABI makes a call of that, which is much of what an argument or a field's write costs. It promises no
// layout either, so this serves only the versions of Python that the tests run it on. On any other, no int is read
// here.
#pragma once

#include "utils.h"

namespace orchestrate::runtime {

/// An int as CPython stores it. Only as many digits exist as the tag says.
struct IntObject {
  PyObject base;
  /// The sign and the number of digits.
  size_t tag;
  /// The lowest comes first.
  uint32_t digits[2];
};

inline constexpr int bits_per_digit = 30;

/// The tags of the ints that are read. Until `learn_int_tags` knows better, they are ones that no int has.
struct IntTags {
  static constexpr size_t unknown = SIZE_MAX / 2;

  /// The bits that count. From Python 3.14 on, one more marks the small ints that are never freed.
  size_t mask = SIZE_MAX;
  size_t zero = unknown;
  size_t one_digit = unknown;
  size_t two_digits = unknown;
};
extern IntTags int_tags;

/// Fills in `int_tags` if the running Python's layout is known.
bool learn_int_tags();

/// `number` must be an int. False if it is not short, or the layout is not known.
inline bool read_short_int(PyObject* number, int64_t& value) {
  const auto& stored = *reinterpret_cast<const IntObject*>(number);
  const size_t tag = stored.tag & int_tags.mask;
  if (ORCHESTRATE_LIKELY(tag == int_tags.one_digit)) {
    value = stored.digits[0];
    return true;
  }
  if (tag == int_tags.two_digits) {
    value = stored.digits[0] | int64_t{stored.digits[1]} << bits_per_digit;
    return true;
  }
  value = 0;
  return tag == int_tags.zero;
}

} // namespace orchestrate::runtime
