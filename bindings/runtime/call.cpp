#include "call.h"

namespace orchestrate::runtime {

inline bool Call::bind(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  if (keywords || count != function_.required_count) {
    return bind_by_rule(arguments, count, keywords);
  }
  for (int i = 0; i < function_.parameter_count; ++i) {
    arguments_[i].given = parameters_[i].flags & (flag::optional | flag::hidden) ? nullptr : *arguments++;
  }
  return true;
}

bool Call::invoke(uint32_t index, const Slot* slots, void* result) {
  void* const address = resolve(module_.library, index);
  if (!address) {
    return false;
  }
  const tables::Function& function = module_.table.functions[index];
  const tables::Thunk thunk = module_.table.thunks[function.thunk];
  PyThreadState* const thread = function.flags & tables::function_flag::release_gil ? PyEval_SaveThread() : nullptr;
  thunk(address, slots, result);
  if (thread) {
    PyEval_RestoreThread(thread);
  }
  return true;
}

inline PyObject* Call::collect(const void* result) {
  const bool checked = function_.flags & tables::function_flag::checks_status;
  const bool has_result = checked ? function_.allowed_count > 0 : function_.result != Scalar::none;
  if (!has_result && !returned_) {
    return Py_NewRef(Py_None);
  }
  const auto convert_result = [&] {
    const tables::Lowpp& table = module_.table;
    return checked ? module_.to_python(static_cast<const char*>(result) + table.status_offset, table.status_scalar,
                                       table.status_type)
                   : module_.to_python(result, function_.result, function_.result_type);
  };
  const auto convert_output = [&](int i) {
    const Parameter& parameter = parameters_[i];
    if (parameter.role != Role::output && parameter.role != Role::update) {
      return linked_result(i);
    }
    return parameter.scalar == Scalar::record ? Py_NewRef(arguments_[i].made)
                                              : module_.to_python(slots_[i].pointer, parameter.scalar, parameter.type);
  };
  if (!returned_) {
    return convert_result();
  }
  if (!has_result && !(returned_ & (returned_ - 1))) {
    return convert_output(__builtin_ctzll(returned_));
  }

  Py_ssize_t total = has_result;
  for (uint64_t left = returned_; left; left >>= 1U) {
    total += static_cast<Py_ssize_t>(left & 1U);
  }
  Ref values(PyTuple_New(total));
  Py_ssize_t next = 0;
  const auto add = [&](PyObject* value) { return value && PyTuple_SetItem(values, next++, value) == 0; };
  bool added = values && (!has_result || add(convert_result()));
  for (uint64_t left = returned_; added && left; left &= left - 1) {
    added = add(convert_output(__builtin_ctzll(left)));
  }
  return added ? values.release() : nullptr;
}

inline PyObject* Call::run(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  if (!bind(arguments, count, keywords)) {
    return nullptr;
  }
  for (int i = 0; i < function_.parameter_count; ++i) {
    const Parameter& parameter = parameters_[i];
    Argument& argument = arguments_[i];
    argument.size = unknown_size;
    if (!argument.given && parameter.role == Role::output && parameter.scalar != Scalar::record && !parameter.length) {
      argument.value.integer = 0;
      slots_[i].pointer = &argument.value;
      returned_ |= bit(i);
    } else if (!argument.given || parameter.role > Role::pointer ||
               !quick_integer(argument.given, parameter.role == Role::value ? parameter.scalar : Scalar::address,
                              slots_[i])) {
      if (!(argument.given ? convert(i) : supply(i))) {
        return blame(i);
      }
    }
  }
  for (int i = 0; (function_.flags & tables::function_flag::linked) && i < function_.parameter_count; ++i) {
    if (!link(i)) {
      return blame(i);
    }
  }
  Slot small_result;
  void* result = &small_result;
  if (function_.result == Scalar::record) {
    const Layout& layout = module_.made[function_.result_type].layout;
    result = scratch_.allocate(1, layout.size, layout.alignment);
  }
  return result && invoke(index_, slots_, result) && module_.check_status(function_, result) ? collect(result)
                                                                                             : nullptr;
}

__attribute__((flatten)) PyObject* call_function(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                                                 PyObject* keywords) {
  return Call(callable_of(self)).run(arguments, count, keywords);
}

} // namespace orchestrate::runtime
