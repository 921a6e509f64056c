// The steps of a general call, from Python's arguments to its result. The usual case of each step is
// here, and is compiled into one function; arguments.cpp and links.cpp have the others.

#include "call.h"

#include "classic.h"

namespace orchestrate::runtime {

inline bool Call::bind(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  if (keywords || count != function_.required_count) {
    return bind_by_rule(arguments, count, keywords);
  }
  for (int i = 0; i < function_.parameter_count; ++i) {
    if (is_required(parameters_[i])) {
      arguments_[i].given = *arguments++;
    } else {
      arguments_[i].given = nullptr;
    }
  }
  return true;
}

inline bool Call::fill_slot(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  argument.region.size = unknown_size;
  if (!argument.given) {
    if (!is_plain_output(parameter)) {
      return supply(i);
    }
    argument.value.integer = 0;
    slots_[i].pointer = &argument.value;
    returned_ |= bit(i);
    return true;
  }
  if (parameter.role == Role::value || parameter.role == Role::pointer) {
    const Scalar scalar = parameter.role == Role::value ? parameter.scalar : Scalar::address;
    if (quick_integer(argument.given, scalar, slots_[i]) && !(parameter.flags & flag::points_to_count)) {
      return true;
    }
  }
  return convert(i);
}

void* Call::allocate_result(Slot& small) {
  if (function_.result != Scalar::record) {
    return &small;
  }
  const Layout& layout = module_.made[function_.result_type].layout;
  return scratch_.allocate(1, layout.size, layout.alignment);
}

bool Call::invoke(uint32_t index, const Slot* slots, void* result) {
  void* const address = resolve(*module_.library, index);
  if (!address) {
    return false;
  }
  const tables::Function& function = module_.table->functions[index];
  const tables::Thunk thunk = module_.table->thunks[function.thunk];
  PyThreadState* released = nullptr;
  if (releases_gil(function)) {
    released = PyEval_SaveThread();
  }
  tables::Thrown thrown; // NOLINT(*-member-init): it is an output
  bool has_returned = true;
  if (const tables::Catcher catcher = module_.table->catcher) {
    has_returned = catcher(thunk, address, slots, result, thrown);
  } else {
    thunk(address, slots, result);
  }
  if (released) {
    PyEval_RestoreThread(released);
  }
  return has_returned || raise_error(PyExc_RuntimeError, "%s", thrown.message);
}

inline PyObject* Call::result_to_python(const void* result) {
  if (!checks_status(function_)) {
    return module_.to_python(result, function_.result, function_.result_type);
  }
  // A status may be a struct, of which Python gets only the code.
  const tables::Lowpp& table = *module_.table;
  return module_.to_python(static_cast<const char*>(result) + table.status_offset, table.status_scalar,
                           table.status_type);
}

inline PyObject* Call::output_to_python(int i) {
  const Parameter& parameter = parameters_[i];
  if (parameter.role != Role::output && parameter.role != Role::update) {
    return linked_to_python(i);
  }
  if (parameter.scalar == Scalar::record && !module_.table->definitions[parameter.type].number) {
    return Py_NewRef(arguments_[i].structs);
  }
  if (ORCHESTRATE_UNLIKELY(parameter.flags & flag::outlives)) {
    return item_to_python(i, static_cast<const char*>(slots_[i].pointer), parameter.scalar);
  }
  return module_.to_python(slots_[i].pointer, parameter.scalar, parameter.type);
}

inline PyObject* Call::collect_tuple(const void* result) {
  const bool has_result = returns_result(function_);
  Py_ssize_t length = has_result ? 1 : 0;
  for (uint64_t left = returned_; left; left = without_first(left)) {
    ++length;
  }
  Ref tuple(returns_tuple(function_) ? start_tuple_of_call(callable_, result, length) : PyTuple_New(length));
  if (!tuple) {
    return nullptr;
  }
  Py_ssize_t next = PyTuple_Size(tuple) - length;
  const auto add = [&](PyObject* value) { return value && PyTuple_SetItem(tuple, next++, value) == 0; };
  if (has_result && !add(result_to_python(result))) {
    return nullptr;
  }
  for (uint64_t left = returned_; left; left = without_first(left)) {
    if (!add(output_to_python(first_of(left)))) {
      return nullptr;
    }
  }
  return tuple.release();
}

/// None, the one value, or a tuple of the result and then the outputs in their C order.
inline PyObject* Call::collect(const void* result) {
  const bool has_result = returns_result(function_);
  if (returns_tuple(function_)) {
    return collect_tuple(result);
  }
  if (!returned_) {
    return has_result ? result_to_python(result) : Py_NewRef(Py_None);
  }
  if (!has_result && !without_first(returned_)) {
    return output_to_python(first_of(returned_));
  }
  return collect_tuple(result);
}

inline PyObject* Call::run(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  if (!bind(arguments, count, keywords)) {
    return nullptr;
  }
  for (int i = 0; i < function_.parameter_count; ++i) {
    if (!fill_slot(i)) {
      return blame(i);
    }
  }
  DeviceScope device;
  if (ORCHESTRATE_UNLIKELY(has_stream(function_))) {
    if (const int at_fault = settle_stream(device); at_fault >= 0) {
      return blame(at_fault);
    }
  }
  if (unlinked_ | uncounted_) {
    if (const int at_fault = link_all(); at_fault >= 0) {
      return blame(at_fault);
    }
  }
  const uint64_t released_handle = ORCHESTRATE_UNLIKELY(affects_lifetimes(function_)) ? first_argument() : 0;
  Slot small_result;
  void* const result = allocate_result(small_result);
  if (!result || !invoke(callable_.index, slots_, result)) {
    return nullptr;
  }
  if ((unfinished_ && !finish(result)) || !module_.check_status(function_, result)) {
    return nullptr;
  }
  if (ORCHESTRATE_UNLIKELY(affects_lifetimes(function_)) && !settle_lifetimes(released_handle)) {
    return nullptr;
  }
  return collect(result);
}

__attribute__((flatten)) PyObject* call_function(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                                                 PyObject* keywords) {
  Callable& callable = callable_of(self);
  PyObject* const returned = Call(callable).run(arguments, count, keywords);
  return ORCHESTRATE_LIKELY(returned) || !returns_tuple(*callable.function) ? returned
                                                                            : failure_tuple_for_exception(callable);
}

} // namespace orchestrate::runtime
