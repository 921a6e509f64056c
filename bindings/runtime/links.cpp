// Arguments that depend on others. Once each argument is converted alone, `link` checks memory against
// its counter, and works out the counts and the memory that the caller left out. fills.h and
// attributes.h have the two roles that take the most work.

#include "attributes.h"
#include "call.h"
#include "fills.h"

namespace orchestrate::runtime {

bool Call::link(int i) {
  const Parameter& parameter = parameters_[i];
  switch (parameter.role) {
  case Role::pointer:
  case Role::array: return check_length(i, parameter.count >= 0 ? count_in(parameter.count) : parameter.length);
  case Role::fill:
    if (omitted(i)) {
      return supply_fill(i);
    }
    return check_fill(i);
  case Role::attribute: return link_attribute(i);
  case Role::view:
    if (count_in(parameter.count) > parameter.length) {
      return raise_error(PyExc_ValueError, "the table has only %u rows", parameter.length);
    }
    return true;
  default: return true;
  }
}

/// After the call: the value of a view, an attribute or a fill that the caller left out.
PyObject* Call::linked_to_python(int i) {
  switch (parameters_[i].role) {
  case Role::view: return view_to_python(i);
  case Role::attribute: return attribute_to_python(i);
  default: return fill_to_python(i);
  }
}

/// A copy of as many rows as the caller asked for, or else the table's address. A view's counter is
/// a parameter that Python has and the C function does not.
inline PyObject* Call::view_to_python(int i) {
  const Parameter& parameter = parameters_[i];
  void* const table = arguments_[i].value.pointer;
  if (omitted(parameter.count)) {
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
    PyObject* const item = module_.to_python(memory + k * traits(scalar).size, scalar, parameters_[i].type);
    if (!item || PyList_SetItem(list, k, item) < 0) {
      return nullptr;
    }
  }
  return list.release();
}

/// Raises if the caller's memory is known to hold fewer than `length` elements.
bool Call::check_length(int i, uint64_t length) {
  const Parameter& parameter = parameters_[i];
  const Py_ssize_t size = arguments_[i].size;
  if (size == unknown_size || length <= static_cast<uint64_t>(size) / parameter.unit) {
    return true;
  }
  const char* const elements = parameter.unit == 1 ? "bytes" : "items";
  const char* const needed = parameter.count >= 0 ? name_of(parameter.count) : "the length needed";
  return raise_error(PyExc_ValueError, "it holds %zd %s, but %s is %lld", size / parameter.unit, elements, needed,
                     static_cast<long long>(length));
}

/// What a counter holds now. A negative count comes out huge, and so fails any check of a length.
uint64_t Call::count_in(int counter) const {
  const Parameter& parameter = parameters_[counter];
  const Slot& slot = slots_[counter];
  if (parameter.role == Role::value) {
    return slot.integer;
  }
  // A null pointer counts nothing, and a plain pointer's type is not in the tables.
  if (!slot.pointer || parameter.scalar == Scalar::none) {
    return 0;
  }
  return load_integer(slot.pointer, parameter.scalar);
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
    arguments_[counter].value.integer = static_cast<int64_t>(count); // its slot points here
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
  return result && invoke(index_, slots_, result);
}

} // namespace orchestrate::runtime
