// Arguments that depend on others. Once each argument is converted alone, `link` has the caller's memory checked,
// and works out the counts and the memory that the caller left out. fills.h and attributes.h have the two roles
// that take the most work.

#include "attributes.h"
#include "call.h"
#include "fills.h"

namespace orchestrate::runtime {

int Call::link_all() {
  if (uncounted_) {
    if (const int at_fault = imply_counts(); at_fault >= 0) {
      return at_fault;
    }
  }
  for (uint64_t left = unlinked_; left; left = without_first(left)) {
    if (!link(first_of(left))) {
      return first_of(left);
    }
  }
  return -1;
}

inline bool Call::link(int i) {
  const Parameter& parameter = parameters_[i];
  switch (parameter.role) {
  case Role::pointer:
  case Role::array: return check_memory(i);
  case Role::output: return check_element(i, element_of(i));
  case Role::fill:
    if (omitted(i)) {
      return supply_fill(i);
    }
    return check_element(i, element_of(i)) && check_fill(i);
  case Role::attribute: return link_attribute(i);
  case Role::view:
    if (parameter.count >= 0 && count_in(parameter.count) > parameter.length) {
      return raise_error(PyExc_ValueError, "the table has only %u rows", parameter.length);
    }
    return true;
  default: return true;
  }
}

bool Call::finish(void* result) {
  const int error_number = errno; // the function's own, which a failure reports
  if (!retry_with_more_room(result)) {
    return false;
  }
  for (uint64_t left = unfinished_; left; left = without_first(left)) {
    const int i = first_of(left);
    const bool is_plain_fill = omitted(i) && parameters_[i].scalar != Scalar::record;
    if (!is_plain_fill && !finish_pointer(i)) {
      blame(i);
      return false;
    }
  }
  errno = error_number;
  return true;
}

/// After the call: the value of a number, a view, an attribute or a fill that the caller left out.
PyObject* Call::linked_to_python(int i) {
  switch (parameters_[i].role) {
  case Role::pointer: return number_to_python(i);
  case Role::view: return view_to_python(i);
  case Role::attribute: return attribute_to_python(i);
  default: return module_.is_classic() ? classic_fill_to_python(i) : fill_to_python(i);
  }
}

/// A copy of as many rows as the caller asked for, or else the table's address. A view's counter is
/// a parameter that Python has and the C function does not.
inline PyObject* Call::view_to_python(int i) {
  const Parameter& parameter = parameters_[i];
  void* const table = arguments_[i].value.pointer;
  if (!is_given(parameter.count)) {
    return PyLong_FromVoidPtr(table);
  }
  const auto size = static_cast<Py_ssize_t>(count_in(parameter.count) * parameter.unit);
  return call_helper("_interop", "copy_table", "(y#iI)", table, size, static_cast<int>(parameter.scalar),
                     parameter.unit);
}

/// The first `length` numbers, enums or handles that a parameter points to.
PyObject* Call::list_to_python(int i, Scalar scalar, Py_ssize_t length) {
  const char* const memory = static_cast<const char*>(slots_[i].pointer);
  Ref list(PyList_New(length));
  if (!list) {
    return nullptr;
  }
  for (Py_ssize_t k = 0; k < length; ++k) {
    PyObject* const item = item_to_python(i, memory + k * traits(scalar).size, scalar);
    if (!item || PyList_SetItem(list, k, item) < 0) {
      return nullptr;
    }
  }
  return list.release();
}

PyObject* Call::item_to_python(int i, const char* memory, Scalar scalar) {
  if (parameters_[i].flags & flag::outlives) {
    return lasting_to_python(i, memory, scalar);
  }
  return module_.to_python(memory, scalar, parameters_[i].type);
}

/// The length of a list of integers, less the unused items at its end.
Py_ssize_t Call::without_padding(int i, Scalar scalar, Py_ssize_t length) const {
  if (!parameters_[i].padding_formula) {
    return length;
  }
  const int64_t padding = Evaluator(parameters_, slots_).value_of(steps(parameters_[i].padding_formula));
  const char* const memory = static_cast<const char*>(slots_[i].pointer);
  const size_t unit = traits(scalar).size;
  while (length > 0 && memcmp(memory + (length - 1) * unit, &padding, unit) == 0) {
    --length;
  }
  return length;
}

/// For a counter that the caller left out.
bool Call::set_count(int counter, uint64_t count) {
  const Parameter& parameter = parameters_[counter];
  if (count > static_cast<uint64_t>(traits(parameter.scalar).most)) {
    return raise_error(PyExc_OverflowError, "its size does not fit '%s'", name_of(counter));
  }
  if (parameter.role == Role::value) {
    slots_[counter].integer = static_cast<int64_t>(count);
  } else {
    memcpy(slots_[counter].pointer, &count, traits(parameter.scalar).size);
  }
  counted_ |= bit(counter);
  return true;
}

/// Raises, for a counter that was left out and cannot be worked out.
bool Call::require_count(int counter) {
  return raise_error(PyExc_TypeError, "an address has no length, so '%s' must be given", name_of(counter));
}

/// Calls the function while the memory to be supplied is still null, to have it write the counts that
/// it needs. Its status is ignored: libraries differ on whether this is a success, and the real call
/// will report any true failure.
bool Call::query_counts() {
  Slot small_result;
  void* const result = allocate_result(small_result);
  return result && invoke(callable_.index, slots_, result);
}

} // namespace orchestrate::runtime
