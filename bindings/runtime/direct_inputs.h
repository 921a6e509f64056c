// Converts the arguments of a direct call. Only direct.cpp includes this.
//
// Nothing here raises. False means "not this way", and the call starts again on the general path,
// which either converts the argument or says what is wrong. So whatever is taken here must give the
// same C value there; tests/runtime/test_direct.py compares the two.
#pragma once

#include "direct.h"
#include "formulas.h"
#include "lowpp.h"
#include "memory.h"
#include "typed_arguments.h"

namespace orchestrate::runtime {

/// Takes an int that is in range, None for a null pointer, or a float.
inline bool take_number(PyObject* object, const DirectCall::Input& input, Slot& slot) {
  if (ORCHESTRATE_LIKELY(quickest_integer(object, input.scalar, slot)) || quick_integer(object, input.scalar, slot)) {
    return true;
  }
  if (object == Py_None) {
    slot.pointer = nullptr;
    return input.takes_none;
  }
  if (!PyFloat_CheckExact(object) || !is_floating(input.scalar)) {
    return false;
  }
  slot.float64 = PyFloat_AsDouble(object);
  if (input.scalar == Scalar::float32) {
    slot.float32 = static_cast<float>(slot.float64);
    return !__builtin_isinf(slot.float32);
  }
  return true;
}

/// The tensors among a call's arguments. Their lengths are checked last, once the counts are known.
class DirectArrays {
public:
  /// Takes a dense tensor that needs no word about its elements or its place.
  __attribute__((noinline)) bool take(PyObject* object, const Callable& callable, int position, Slot& slot) {
    const Parameter& parameter = callable.parameters[position];
    Region region; // NOLINT(*-member-init): it is an output
    if (!quick_region(object, region)) {
      return false;
    }
    slot.pointer = region.address;
    if (has_length(parameter)) {
      measured_ |= uint64_t{1} << position;
      sizes_[position] = region.size;
    }
    return fit_of(region.element, {parameter.element, false, parameter.unit}) == Fit::fits &&
           (parameter.place == Place::anywhere || parameter.place == region.place) &&
           !(region.readonly && (parameter.flags & flag::writable));
  }

  bool are_long_enough(const Callable& callable, const Slot* slots) const {
    return ORCHESTRATE_LIKELY(!measured_) || check_lengths(callable, slots);
  }

private:
  __attribute__((noinline)) bool check_lengths(const Callable& callable, const Slot* slots) const {
    for (uint64_t left = measured_; left; left &= left - 1) {
      const int position = __builtin_ctzll(left);
      const Parameter& parameter = callable.parameters[position];
      const uint64_t length = length_needed(parameter, callable.module->table->steps, callable.parameters, slots);
      if (!holds(sizes_[position], length, parameter.unit)) {
        return false;
      }
    }
    return true;
  }

  /// The set of parameters that have a length, and the bytes that each was given.
  uint64_t measured_ = 0;
  ptrdiff_t sizes_[tables::most_parameters];
};

/// What `pack_kernel_arguments` makes, but on the stack, for a short tuple of ints, scalars and tensors.
class KernelTuple {
public:
  /// Points the slot to an array of pointers to copies of the items, which ends in null.
  bool take(PyObject* tuple, Slot& slot) {
    if (!PyTuple_CheckExact(tuple)) {
      return false;
    }
    PyObject* const types = is_typed_pair(tuple) ? PyTuple_GetItem(tuple, 1) : nullptr;
    PyObject* const items = types ? PyTuple_GetItem(tuple, 0) : tuple;
    const Py_ssize_t count = PyTuple_Size(items);
    if (count > most_items || (types && PyTuple_Size(types) != count)) {
      return false;
    }
    for (Py_ssize_t i = 0; i < count; ++i) {
      pointers_[i] = &copies_[i];
      memset(&copies_[i], 0, sizeof(Copy));
      PyObject* const item = PyTuple_GetItem(items, i);
      if (!(types ? quick_typed_argument(item, PyTuple_GetItem(types, i), copies_[i].slot)
                  : copy_item(item, copies_[i]))) {
        return false;
      }
    }
    pointers_[count] = nullptr;
    slot.pointer = static_cast<void*>(pointers_);
    return true;
  }

private:
  static constexpr Py_ssize_t most_items = 24;

  union alignas(scalar_alignment) Copy {
    Slot slot;
    char bytes[least_kernel_argument_size];
  };

  /// Takes an int, a tensor, or a NumPy or ctypes number.
  static bool copy_item(PyObject* item, Copy& copy) {
    if (PyLong_CheckExact(item)) {
      return quick_integer(item, Scalar::int64, copy.slot);
    }
    if (quick_handle(item, Scalar::int64, copy.slot)) {
      return true;
    }
    const Form form = form_of(item);
    if (form == Form::torch || form == Form::exchange || form == Form::cupy) {
      Region region; // NOLINT(*-member-init): it is an output
      const bool found = quick_region(item, region);
      copy.slot.pointer = found ? region.address : nullptr;
      return found && (region.place != Place::host || !has_driver());
    }
    Py_buffer view;
    if (form == Form::other || form == Form::masked || PyObject_GetBuffer(item, &view, PyBUF_ANY_CONTIGUOUS) < 0) {
      PyErr_Clear();
      return false;
    }
    const bool fits = view.ndim == 0 && static_cast<size_t>(view.len) <= sizeof copy;
    if (fits) {
      memcpy(copy.bytes, view.buf, view.len);
    }
    PyBuffer_Release(&view);
    return fits;
  }

  void* pointers_[most_items + 1];
  Copy copies_[most_items];
};

} // namespace orchestrate::runtime
