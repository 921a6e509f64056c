// What the runtime finds out about the memory behind a Python object. pybind11.h reads it too.
#pragma once

#include <orchestrate/tables.h>
#include <stddef.h>

namespace orchestrate::runtime {

using tables::ElementKind;
using tables::Place;

inline constexpr ptrdiff_t unknown_size = -1;

struct Element {
  ElementKind kind;
  /// Its bytes are not in the machine's order.
  bool is_swapped;
  uint32_t size;
};

inline constexpr Element raw_byte = {ElementKind::opaque, false, 1};

inline bool is_integer(ElementKind kind) {
  return kind == ElementKind::signed_integer || kind == ElementKind::unsigned_integer;
}

enum class Fit { fits, other_kind, misfit };

/// Whether an array of `given` elements can stand where C wants others.
inline Fit fit_of(Element given, Element wanted) {
  if (wanted.kind == ElementKind::opaque || (given.size == 1 && is_integer(given.kind))) {
    return Fit::fits;
  }
  if (given.kind == ElementKind::opaque) {
    return given.size == 1 || given.size % wanted.size == 0 ? Fit::fits : Fit::misfit;
  }
  if (given.is_swapped) {
    return Fit::misfit;
  }
  if (given.size == wanted.size) {
    const bool is_alike = given.kind == wanted.kind || (is_integer(given.kind) && is_integer(wanted.kind));
    return is_alike ? Fit::fits : Fit::other_kind;
  }
  const auto are_pair = [](Element real, Element complex) {
    return real.kind == ElementKind::floating && complex.kind == ElementKind::complex && 2 * real.size == complex.size;
  };
  return are_pair(given, wanted) || are_pair(wanted, given) ? Fit::fits : Fit::misfit;
}

/// The memory that an object stands for. Sizes are in bytes: `unknown_size` for a bare address, and 0 for None.
struct Region {
  void* address;
  /// From the address to the end of the last element, with any gaps.
  ptrdiff_t size;
  /// From the address to the first gap.
  ptrdiff_t contiguous_size;
  /// Of the elements alone.
  ptrdiff_t content_size;
  Element element;
  Place place;
  bool readonly;

  /// Whether the elements lie side by side in some order, with none repeated.
  bool is_dense() const { return contiguous_size == content_size; }
};

inline constexpr const char* region_reader_name = "orchestrate.region-reader.1";

/// What the runtime's capsule `_region_reader` points to. It takes a `PyObject*`, and returns a new reference to
/// an object that keeps the memory in place, or null with an exception set.
using RegionReader = void* (*)(void* object, Region* region);

} // namespace orchestrate::runtime
