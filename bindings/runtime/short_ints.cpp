// Learns how the running Python tags its short ints.

#include "short_ints.h"

namespace orchestrate::runtime {

IntTags int_tags;

bool learn_int_tags() {
  constexpr unsigned long first_untested_version = 0x030f0000;
  if (Py_Version >= first_untested_version) {
    return true;
  }
  constexpr uint32_t low = 123456789;
  constexpr uint32_t high = 987654321;
  const Ref zero(PyLong_FromLong(0));
  const Ref one(PyLong_FromLong(1));
  const Ref one_digit(PyLong_FromLong(low));
  const Ref two_digits(PyLong_FromLongLong(low | int64_t{high} << bits_per_digit));
  if (!zero || !one || !one_digit || !two_digits) {
    return false;
  }
  const auto stored = [](PyObject* number) { return reinterpret_cast<const IntObject*>(number); };
  // Python can be configured with digits of 15 bits.
  if (stored(two_digits)->digits[0] == low && stored(two_digits)->digits[1] == high) {
    int_tags.mask = ~(stored(one)->tag ^ stored(one_digit)->tag);
    int_tags.zero = stored(zero)->tag & int_tags.mask;
    int_tags.one_digit = stored(one_digit)->tag;
    int_tags.two_digits = stored(two_digits)->tag;
  }
  return true;
}

} // namespace orchestrate::runtime
