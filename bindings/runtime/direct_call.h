// Makes a direct call: inputs to slots, the C function, its status, and the values for Python. Only
// direct.cpp includes this. Every instruction here shows in the benchmark of a trivial call.
#pragma once

#include "classic.h"
#include "direct_inputs.h"
#include "lowpp.h"

namespace orchestrate::runtime {

// A shape tells `call_directly` how many inputs and values there are, and how to call the function.

/// Serves every direct call, by reading the DirectCall.
template <bool IsClassic> struct AnyShape {
  static constexpr int slot_count = tables::most_parameters;
  static constexpr bool takes_arrays = true;
  static constexpr bool is_classic = IsClassic;

  static int input_count(const DirectCall& direct) { return direct.input_count; }
  static int value_count(const DirectCall& direct) { return direct.value_count; }
  static int first_returned(const DirectCall& direct) { return direct.first_returned; }

  static void invoke(const DirectCall& direct, void* function, const Slot* slots, Slot& result) {
    direct.thunk(function, slots, &result);
  }
};

inline constexpr int most_small_parameters = 2;

/// For a function of at most two integers or pointers whose result Python does not get. Loops and a
/// thunk would be much of such a call's cost, so here the compiler knows the counts.
template <bool IsClassic, int Inputs, int Outputs> struct SmallShape {
  static constexpr int slot_count = most_small_parameters;
  static constexpr bool takes_arrays = false;
  static constexpr bool is_classic = IsClassic;

  static int input_count(const DirectCall& /*direct*/) { return Inputs; }
  static int value_count(const DirectCall& /*direct*/) { return 1 + Outputs; }
  static int first_returned(const DirectCall& /*direct*/) { return 1; }

  /// One signature fits all of them, since a function ignores the registers that it does not take.
  static void invoke(const DirectCall& /*direct*/, void* function, const Slot* slots, Slot& result) {
    const int64_t first = Inputs + Outputs >= 1 ? slots[0].integer : 0;
    const int64_t second = Inputs + Outputs >= 2 ? slots[1].integer : 0;
    result.integer = reinterpret_cast<int64_t (*)(int64_t, int64_t)>(function)(first, second);
  }
};

inline PyObject* value_to_python(Module& module, const DirectCall::Value& value, const Slot& stored) {
  if (ORCHESTRATE_LIKELY(value.word_mask != 0)) {
    return from_int64(load<int32_t>(&stored) & value.word_mask);
  }
  if (value.type < 0 && value.scalar != Scalar::string) {
    return from_scalar(&stored, value.scalar);
  }
  return module.to_python(&stored, value.scalar, value.type);
}

/// What Python gets for the values from `first` to `end`: None, the one value, or a tuple.
__attribute__((always_inline)) inline PyObject* values_to_python(Module& module, const DirectCall& direct,
                                                                 const Slot* stored, int first, int end) {
  if (end - first < 2) {
    if (end == first) {
      return Py_NewRef(Py_None);
    }
    return value_to_python(module, direct.values[first], stored[first]);
  }
  PyObject* const tuple = PyTuple_New(end - first);
  if (!tuple) {
    return nullptr;
  }
#pragma GCC unroll 2
  for (int i = first; i < end; ++i) {
    PyObject* const item = value_to_python(module, direct.values[i], stored[i]);
    if (ORCHESTRATE_UNLIKELY(!item)) {
      Py_DECREF(tuple);
      return nullptr;
    }
    PyTuple_SetItem(tuple, i - first, item);
  }
  return tuple;
}

/// The tuple of any classic call. `stored[0]` is its result.
__attribute__((noinline)) inline PyObject* values_to_tuple(Callable& callable, const Slot* stored,
                                                           bool is_plain_success) {
  Module& module = *callable.module;
  DirectCall& direct = callable.direct;
  if (!is_plain_success && !module.is_allowed(*callable.function, module.status_in(stored))) {
    return failure_tuple(callable, module.status_to_python(module.status_in(stored)));
  }
  if (is_plain_success && !__atomic_load_n(&direct.success_alone, __ATOMIC_ACQUIRE)) {
    PyObject* const alone = start_tuple_of_call(callable, stored, 0);
    if (!alone) {
      return nullptr;
    }
    // Threads that race here lose a tuple, once.
    __atomic_store_n(&direct.success_status, PyTuple_GetItem(alone, 0), __ATOMIC_RELAXED);
    __atomic_store_n(&direct.success_alone, alone, __ATOMIC_RELEASE);
  }
  PyObject* const tuple = start_tuple_of_call(callable, stored, direct.value_count - direct.first_returned);
  for (int i = direct.first_returned; tuple && i < direct.value_count; ++i) {
    PyObject* const item = value_to_python(module, direct.values[i], stored[i]);
    if (ORCHESTRATE_UNLIKELY(!item)) {
      Py_DECREF(tuple);
      return nullptr;
    }
    PyTuple_SetItem(tuple, 1 + i - direct.first_returned, item);
  }
  return tuple;
}

/// The same, but quicker after the first success for up to two values, which are those from `first` to `end`.
__attribute__((always_inline)) inline PyObject* classic_result(Callable& callable, const Slot* stored, int first,
                                                               int end, bool is_plain_success) {
  const DirectCall& direct = callable.direct;
  PyObject* const alone = __atomic_load_n(&direct.success_alone, __ATOMIC_ACQUIRE);
  if (ORCHESTRATE_UNLIKELY(!is_plain_success || !alone || end - first > 2)) {
    return values_to_tuple(callable, stored, is_plain_success);
  }
  if (end == first) {
    return Py_NewRef(alone);
  }
  PyObject* const status = __atomic_load_n(&direct.success_status, __ATOMIC_RELAXED);
  const Ref one(value_to_python(*callable.module, direct.values[first], stored[first]));
  if (!one || end - first == 1) {
    return one ? PyTuple_Pack(2, status, static_cast<PyObject*>(one)) : nullptr;
  }
  const Ref other(value_to_python(*callable.module, direct.values[first + 1], stored[first + 1]));
  return other ? PyTuple_Pack(3, status, static_cast<PyObject*>(one), static_cast<PyObject*>(other)) : nullptr;
}

/// What Python calls. Any arguments that it cannot take, and so every mistake, go to `call_function`.
template <typename Shape>
PyObject* call_directly(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  Callable& callable = callable_of(self);
  const DirectCall& direct = callable.direct;
  const int input_count = Shape::input_count(direct);
  const int value_count = Shape::value_count(direct);
  const int first_returned = Shape::first_returned(direct);
  if (ORCHESTRATE_UNLIKELY(keywords || count != input_count)) {
    return call_function(self, arguments, count, keywords);
  }

  Slot slots[Shape::slot_count];
  DirectArrays arrays;      // NOLINT(*-member-init): `take` writes what is read
  KernelTuple kernel_tuple; // NOLINT(*-member-init): `take` writes what is read
  for (int i = 0; i < input_count; ++i) {
    const DirectCall::Input& input = direct.inputs[i];
    Slot& slot = slots[input.slot];
    if ((Shape::is_classic && input.takes_handle && quick_handle(arguments[i], input.scalar, slot)) ||
        ORCHESTRATE_LIKELY(take_number(arguments[i], input, slot))) {
      continue;
    }
    if constexpr (Shape::takes_arrays) {
      if ((input.takes_array && arrays.take(arguments[i], callable, input.slot, slot)) ||
          (input.takes_kernel_tuple && kernel_tuple.take(arguments[i], slot))) {
        continue;
      }
      return call_function(self, arguments, count, keywords);
    } else {
      return call_directly<AnyShape<Shape::is_classic>>(self, arguments, count, keywords);
    }
  }
  if (Shape::takes_arrays && !arrays.are_long_enough(callable, slots)) {
    return call_function(self, arguments, count, keywords);
  }

  void* function = __atomic_load_n(direct.address, __ATOMIC_ACQUIRE);
  if (ORCHESTRATE_UNLIKELY(!function)) {
    function = resolve_slowly(*callable.module->library, callable.index);
    if (!function) {
      return nullptr;
    }
  }

  // Storage for the result, and for each output's parameter to point to.
  Slot stored[DirectCall::most_values];
  Slot& result = stored[0];
  result.integer = 0;
  for (int i = 1; i < value_count; ++i) {
    stored[i].integer = 0;
    slots[direct.values[i].slot].pointer = &stored[i];
  }

  PyThreadState* released = nullptr;
  if (direct.releases_gil) {
    released = PyEval_SaveThread();
  }
  Shape::invoke(direct, function, slots, result);
  if (released) {
    PyEval_RestoreThread(released);
  }

  Module& module = *callable.module;
  const bool plain_success = (result.integer & direct.status_mask) == direct.success;
  if constexpr (Shape::is_classic) {
    return classic_result(callable, stored, first_returned, value_count, plain_success);
  }
  if (ORCHESTRATE_UNLIKELY(!plain_success) && !module.check_status(*callable.function, &result)) {
    return nullptr;
  }
  return values_to_python(module, direct, stored, first_returned, value_count);
}

} // namespace orchestrate::runtime
