// Decides, when a function is first used, whether its calls can take the short way, and describes
// them in a DirectCall. direct_call.h follows that description.

#include "direct.h"

#include "direct_call.h"
#include "lowpp.h"

namespace orchestrate::runtime {
namespace {

using Entry = decltype(&call_function);

int64_t word_mask_of(Scalar scalar) {
  switch (scalar) {
  case Scalar::int32: return -1;
  case Scalar::uint32: return UINT32_MAX;
  default: return 0;
  }
}

DirectCall::Value& add_value(DirectCall& direct, Scalar scalar, int32_t type) {
  DirectCall::Value& value = direct.values[direct.value_count++];
  value.scalar = scalar;
  value.type = type;
  if (type < 0) {
    value.word_mask = word_mask_of(scalar);
  }
  return value;
}

/// False for a struct.
bool add_result(DirectCall& direct, const tables::Lowpp& table, const tables::Function& function) {
  if (function.result == Scalar::record) {
    return false;
  }
  add_value(direct, function.result, function.result_type);
  direct.first_returned = returns_result(function) ? 0 : 1;
  if (checks_status(function)) {
    // The bits of a register above a narrow result are undefined.
    const int status_bits = 8 * traits(table.status_scalar).size;
    direct.status_mask = UINT64_MAX >> (64 - status_bits);
    direct.success = table.statuses[0] & direct.status_mask;
  } else if (negative_fails(function)) {
    direct.status_mask = uint64_t{1} << (8 * traits(function.result).size - 1);
  }
  return true;
}

/// For a parameter that the caller leaves out. False unless the function writes one number there.
bool add_output(DirectCall& direct, const Parameter& parameter, uint8_t slot) {
  if (!is_plain_output(parameter) || direct.value_count == DirectCall::most_values) {
    return false;
  }
  add_value(direct, parameter.scalar, parameter.type).slot = slot;
  return true;
}

bool has_kernel_tuple(const DirectCall& direct) {
  for (int i = 0; i < direct.input_count; ++i) {
    if (direct.inputs[i].takes_kernel_tuple) {
      return true;
    }
  }
  return false;
}

/// For a parameter that the caller passes. False unless a number or a bare address will do for it.
bool add_input(DirectCall& direct, const Parameter& parameter, uint8_t slot) {
  if (parameter.flags & flag::points_to_count) {
    return false;
  }
  DirectCall::Input input = {};
  input.slot = slot;
  switch (parameter.role) {
  case Role::value: input.scalar = parameter.scalar; break;
  case Role::pointer:
  case Role::array: input.scalar = Scalar::address; break;
  case Role::kernel_arguments:
    if (has_kernel_tuple(direct)) {
      return false; // a call has room for one
    }
    input.scalar = Scalar::address;
    input.takes_kernel_tuple = true;
    break;
  default: return false;
  }
  // A bare address has no length to check. None has a length of zero, which only the general path
  // checks against one that is needed.
  input.takes_none =
      input.scalar == Scalar::address && !has_length(parameter) && !(parameter.flags & flag::implied_count);
  input.takes_handle = !points_to_class(parameter);
  input.takes_array = parameter.role == Role::pointer && parameter.scalar == Scalar::none && !parameter.type_formula &&
                      parameter.place != Place::pointer_mode && !(parameter.flags & flag::outlives);
  direct.inputs[direct.input_count++] = input;
  return true;
}

/// False if the function needs the general path for every call.
bool describe_call(Callable& callable) {
  const tables::Lowpp& table = *callable.module->table;
  const tables::Function& function = *callable.function;
  DirectCall& direct = callable.direct;
  direct.address = &callable.module->library->table->addresses[callable.index];
  direct.thunk = table.thunks[function.thunk];
  direct.releases_gil = releases_gil(function);
  const bool has_odd_tuple = returns_tuple(function) && (negative_fails(function) || table.success_count == 0);
  if (table.catcher || has_odd_tuple || !add_result(direct, table, function)) {
    return false;
  }
  for (uint8_t slot = 0; slot < function.parameter_count; ++slot) {
    const Parameter& parameter = callable.parameters[slot];
    if (is_required(parameter)) {
      if (!add_input(direct, parameter, slot)) {
        return false;
      }
    } else if (!add_output(direct, parameter, slot)) {
      return false;
    }
  }
  return true;
}

/// The quickest shape that fits.
template <bool IsClassic> Entry entry_for(const DirectCall& direct) {
  static constexpr Entry with_no_input[] = {call_directly<SmallShape<IsClassic, 0, 0>>,
                                            call_directly<SmallShape<IsClassic, 0, 1>>,
                                            call_directly<SmallShape<IsClassic, 0, 2>>};
  static constexpr Entry with_one_input[] = {call_directly<SmallShape<IsClassic, 1, 0>>,
                                             call_directly<SmallShape<IsClassic, 1, 1>>};
  const int output_count = direct.value_count - 1;
  if (direct.first_returned == 1 && direct.input_count + output_count <= most_small_parameters) {
    if (direct.input_count == 0) {
      return with_no_input[output_count];
    }
    const DirectCall::Input& input = direct.inputs[0];
    if (direct.input_count == 1 && !is_floating(input.scalar) && !input.takes_kernel_tuple) {
      return with_one_input[output_count];
    }
  }
  return call_directly<AnyShape<IsClassic>>;
}

/// For a function that ends the library's use of memory. Only the general path lets go of it.
PyObject* call_and_release(PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  const Module& module = *callable_of(self).module;
  const Entry direct = module.is_classic() ? call_directly<AnyShape<true>> : call_directly<AnyShape<false>>;
  const Entry entry = module.holds_memory() ? call_function : direct;
  return entry(self, arguments, count, keywords);
}

} // namespace

// It runs once for each function, so it is not worth the time to optimise.
__attribute__((cold)) PyCFunction choose_entry(Callable& callable) {
  if (!describe_call(callable)) {
    return as_method(call_function);
  }
  if (releases_memory(*callable.function)) {
    return as_method(call_and_release);
  }
  return as_method(returns_tuple(*callable.function) ? entry_for<true>(callable.direct)
                                                     : entry_for<false>(callable.direct));
}

} // namespace orchestrate::runtime
