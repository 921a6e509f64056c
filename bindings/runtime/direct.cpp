#include "lowpp.h"

namespace orchestrate::runtime {
namespace {

using tables::Role;
namespace flag = tables::parameter_flag;

constexpr int any = -1;

/// Marks the input that takes a kernel's arguments.
constexpr Scalar kernel_tuple = Scalar::none;

/// What `pack_kernel_arguments` makes, for a short tuple of ints and scalars.
struct KernelArguments {
  static constexpr Py_ssize_t most = 24;

  bool take(PyObject* tuple, Slot& slot) {
    if (!PyTuple_CheckExact(tuple)) {
      return quick_integer(tuple, Scalar::address, slot);
    }
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > most) {
      return false;
    }
    for (Py_ssize_t i = 0; i < count; ++i) {
      PyObject* const item = PyTuple_GetItem(tuple, i);
      pointers[i] = memset(values[i], 0, sizeof values[i]);
      if (!(PyLong_CheckExact(item) ? quick_integer(item, Scalar::int64, values[i][0])
                                    : copy_scalar(item, values[i]))) {
        return false;
      }
    }
    pointers[count] = nullptr;
    slot.pointer = static_cast<void*>(pointers);
    return true;
  }

  static bool copy_scalar(PyObject* item, Slot (&to)[2]) {
    Py_buffer view;
    if (!PyObject_CheckBuffer(item) || PyObject_GetBuffer(item, &view, PyBUF_ANY_CONTIGUOUS) < 0) {
      PyErr_Clear();
      return false;
    }
    const bool fits = view.ndim == 0 && static_cast<size_t>(view.len) <= sizeof to;
    memcpy(to, view.buf, fits ? view.len : 0);
    PyBuffer_Release(&view);
    return fits;
  }

  void* pointers[most + 1];
  alignas(16) Slot values[most][2];
};

bool is_floating(Scalar scalar) { return scalar == Scalar::float32 || scalar == Scalar::float64; }

inline bool take(PyObject* object, const DirectPlan::Input& input, Slot& slot) {
  const Scalar scalar = input.scalar;
  if (__builtin_expect(quick_integer(object, scalar, slot), 1)) {
    return true;
  }
  if (object == Py_None) {
    slot.pointer = nullptr;
    return input.takes_none;
  }
  if (!PyFloat_CheckExact(object) || !is_floating(scalar)) {
    return false;
  }
  slot.float64 = PyFloat_AsDouble(object);
  if (scalar == Scalar::float32) {
    slot.float32 = static_cast<float>(slot.float64);
    return !__builtin_isinf(slot.float32);
  }
  return true;
}

inline PyObject* give(Module& module, const DirectPlan::Value& value, const Slot& slot) {
  if (__builtin_expect(value.word_mask != 0, 1)) {
    return PyLong_FromLong(load<int32_t>(&slot) & value.word_mask);
  }
  return value.type < 0 ? from_scalar(&slot, value.scalar) : module.to_python(&slot, value.scalar, value.type);
}

/// The counts are known to the compiler for the smallest shapes, where a loop would cost the most.
template <int Inputs, int Outputs>
PyObject* call_directly(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  const Callable& callable = callable_of(self);
  const DirectPlan& plan = callable.plan;
  const int inputs = Inputs == any ? plan.input_count : Inputs;
  const int value_count = Outputs == any ? plan.value_count : Outputs + 1;
  const int first_returned = Outputs == any ? plan.first_returned : 1;
  if (__builtin_expect(keywords || count != inputs, 0)) {
    return call_function(self, arguments, count, keywords);
  }
  Slot slots[Inputs == any ? tables::most_parameters : 2];
  KernelArguments kernel; // NOLINT(*-member-init): `take` writes what is read
  for (int i = 0; i < inputs; ++i) {
    const DirectPlan::Input& input = plan.inputs[i];
    Slot& slot = slots[input.slot];
    if (!take(arguments[i], input, slot) &&
        !(Inputs == any && input.scalar == kernel_tuple && kernel.take(arguments[i], slot))) {
      return call_function(self, arguments, count, keywords);
    }
  }
  void* address = __atomic_load_n(plan.address, __ATOMIC_ACQUIRE);
  if (__builtin_expect(!address, 0) && !(address = resolve_slowly(callable.module->library, callable.index))) {
    return nullptr;
  }
  Slot values[DirectPlan::most_values];
  values[0].integer = 0;
  for (int i = 1; i < value_count; ++i) {
    values[i].integer = 0;
    slots[plan.values[i].slot].pointer = &values[i];
  }

  PyThreadState* const thread = plan.releases_gil ? PyEval_SaveThread() : nullptr;
  if (Inputs == any) {
    plan.thunk(address, slots, values);
  } else {
    // Two integers fit every small shape, since a function ignores the registers that it does not take.
    constexpr int taken = Inputs + Outputs;
    values[0].integer = reinterpret_cast<int64_t (*)(int64_t, int64_t)>(address)(taken > 0 ? slots[0].integer : 0,
                                                                                 taken > 1 ? slots[1].integer : 0);
  }
  if (thread) {
    PyEval_RestoreThread(thread);
  }

  Module& module = *callable.module;
  if (__builtin_expect((values[0].integer & plan.status_mask) != plan.success, 0) &&
      !module.check_status(*callable.function, values)) {
    return nullptr;
  }
  if (value_count - first_returned < 2) {
    return value_count == first_returned ? Py_NewRef(Py_None)
                                         : give(module, plan.values[first_returned], values[first_returned]);
  }
  PyObject* const tuple = PyTuple_New(value_count - first_returned);
#pragma GCC unroll 2
  for (int i = first_returned; tuple && i < value_count; ++i) {
    PyObject* const item = give(module, plan.values[i], values[i]);
    if (__builtin_expect(!item, 0)) {
      Py_DECREF(tuple);
      return nullptr;
    }
    PyTuple_SetItem(tuple, i - first_returned, item);
  }
  return tuple;
}

DirectPlan::Value plan_value(uint8_t slot, Scalar scalar, int32_t type) {
  const int64_t mask = scalar == Scalar::int32 ? -1 : scalar == Scalar::uint32 ? int64_t{UINT32_MAX} : 0;
  return {slot, scalar, type, type < 0 ? mask : 0};
}

/// False if some parameter needs more than a number or one kernel tuple. A bare address has no length to check.
bool plan_parameters(const Callable& callable, DirectPlan& plan) {
  int tuples = 0;
  for (uint8_t i = 0; i < callable.function->parameter_count; ++i) {
    const tables::Parameter& parameter = callable.parameters[i];
    if (!(parameter.flags & (flag::hidden | flag::optional))) {
      const bool is_tuple = parameter.role == Role::kernel_arguments && tuples++ == 0;
      if (parameter.role != Role::value && parameter.role != Role::pointer && parameter.role != Role::array &&
          !is_tuple) {
        return false;
      }
      const Scalar scalar = parameter.role == Role::value ? parameter.scalar : Scalar::address;
      // None has a length of zero, which a stated length must be checked against.
      const bool takes_none = scalar == Scalar::address && parameter.count < 0 && parameter.length == 0;
      plan.inputs[plan.input_count++] = {i, is_tuple ? kernel_tuple : scalar, takes_none};
    } else if (parameter.role == Role::output && parameter.scalar != Scalar::record && !parameter.length &&
               plan.value_count < DirectPlan::most_values) {
      plan.values[plan.value_count++] = plan_value(i, parameter.scalar, parameter.type);
    } else {
      return false;
    }
  }
  return true;
}

} // namespace

PyCFunction choose_entry(Callable& callable) {
  const tables::Lowpp& table = callable.module->table;
  const tables::Function& function = *callable.function;
  DirectPlan& plan = callable.plan;
  plan.address = callable.module->library.table->addresses + callable.index;
  plan.thunk = table.thunks[function.thunk];
  plan.releases_gil = function.flags & tables::function_flag::release_gil;
  plan.values[plan.value_count++] = plan_value(0, function.result, function.result_type);
  plan.first_returned = function.result == Scalar::none;
  if (function.flags & tables::function_flag::checks_status) {
    plan.first_returned = function.allowed_count == 0;
    plan.status_mask = ~uint64_t{0} >> (64 - 8 * traits(table.status_scalar).size);
    plan.success = table.statuses[0] & plan.status_mask;
  }
  if (function.result == Scalar::record || !plan_parameters(callable, plan)) {
    return as_method(call_function);
  }
  using Entry = decltype(&call_function);
  static constexpr Entry small[][3] = {{call_directly<0, 0>, call_directly<0, 1>, call_directly<0, 2>},
                                       {call_directly<1, 0>, call_directly<1, 1>}};
  const bool is_small =
      plan.input_count < 2 && function.parameter_count <= 2 && plan.first_returned == 1 &&
      (plan.input_count == 0 || (!is_floating(plan.inputs[0].scalar) && plan.inputs[0].scalar != kernel_tuple));
  return as_method(is_small ? small[plan.input_count][plan.value_count - 1] : call_directly<any, any>);
}

} // namespace orchestrate::runtime
