#include "call.h"

namespace orchestrate::runtime {

uint64_t Call::count_in(int i) const {
  const Parameter& parameter = parameters_[i];
  if (parameter.role == Role::value) {
    return slots_[i].integer;
  }
  return slots_[i].pointer && parameter.scalar != Scalar::none ? load_integer(slots_[i].pointer, parameter.scalar) : 0;
}

bool Call::set_count(int i, uint64_t count) {
  if (count > static_cast<uint64_t>(traits(parameters_[i].scalar).most)) {
    return PyErr_Format(PyExc_OverflowError, "its size does not fit '%s'", module_.text(parameters_[i].name));
  }
  (parameters_[i].role == Role::value ? slots_[i] : arguments_[i].value).integer = static_cast<int64_t>(count);
  counted_ |= bit(i);
  return true;
}

bool Call::require_count(int i) {
  return PyErr_Format(PyExc_TypeError, "an address has no length, so '%s' must be given",
                      module_.text(parameters_[i].name));
}

bool Call::check_length(int i, uint64_t length) {
  const Parameter& parameter = parameters_[i];
  const Py_ssize_t size = arguments_[i].size;
  if (size == unknown_size || length <= static_cast<uint64_t>(size) / parameter.unit) {
    return true;
  }
  return PyErr_Format(PyExc_ValueError, "it holds %zd %s, but %s is %lld", size / parameter.unit,
                      parameter.unit == 1 ? "bytes" : "items",
                      parameter.count >= 0 ? module_.text(parameters_[parameter.count].name) : "the length needed",
                      static_cast<long long>(length));
}

bool Call::link(int i) {
  const Parameter& parameter = parameters_[i];
  switch (parameter.role) {
  case Role::pointer:
  case Role::array: return check_length(i, parameter.count >= 0 ? count_in(parameter.count) : parameter.length);
  case Role::fill: return prepare_fill(i);
  case Role::attribute: return prepare_attribute(i);
  case Role::view:
    return count_in(parameter.count) <= parameter.length ||
           PyErr_Format(PyExc_ValueError, "the table has only %u rows", parameter.length);
  default: return true;
  }
}

/// Calls the function with null buffers, to have it write their lengths. Libraries differ on
/// whether that counts as success, and the real call will report any true failure.
void Call::query() {
  const size_t size =
      function_.result == Scalar::record ? module_.made[function_.result_type].layout.size : sizeof(Slot);
  if (void* const result = scratch_.allocate(1, size, 128)) {
    invoke(index_, slots_, result);
  }
}

/// The number of elements that a fill must hold.
bool Call::measure(int i, uint64_t& length) {
  const Parameter& parameter = parameters_[i];
  const int count = parameter.count;
  if (count >= 0 && (!omitted(count) || (counted_ & bit(count)))) {
    length = count_in(count);
    return true;
  }
  if (parameter.flags & flag::size_call) {
    const tables::Function& sizer = module_.table.functions[parameter.size_function];
    Slot slots[tables::most_parameters];
    Slot result;
    memcpy(slots, slots_, sizer.parameter_count * sizeof(Slot));
    length = 0;
    slots[sizer.parameter_count - 1].pointer = &length;
    if (!invoke(parameter.size_function, slots, &result) || !module_.check_status(sizer, &result)) {
      return false;
    }
  } else if (count >= 0 && !omitted(i)) {
    if (arguments_[i].size == unknown_size && slots_[i].pointer) {
      return require_count(count);
    }
    length = slots_[i].pointer ? arguments_[i].size / parameter.unit : 0;
  } else if (parameter.length > 0) {
    length = parameter.length;
  } else {
    query();
    length = count_in(count);
  }
  return !PyErr_Occurred() && (count < 0 || set_count(count, length));
}

bool Call::prepare_fill(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  uint64_t length = 0;
  if (!omitted(i) && (parameter.flags & flag::size_call) && argument.size == unknown_size && parameter.count < 0) {
    return true;
  }
  if (!measure(i, length)) {
    return false;
  }
  if (!omitted(i)) {
    return check_length(i, length);
  }

  if (static_cast<int64_t>(length) < 0) {
    return PyErr_Format(PyExc_ValueError, "its length cannot be %lld", static_cast<long long>(length));
  }
  returned_ &= ~(bit(parameter.count) | bit(parameter.written));
  argument.value.integer = static_cast<int64_t>(length);
  char* memory = nullptr;
  if (parameter.scalar == Scalar::record) {
    argument.made = scratch_.keep(module_.new_structs(parameter.type, static_cast<Py_ssize_t>(length)));
    memory = argument.made ? as_block(argument.made)->data : nullptr;
  } else {
    memory = scratch_.allocate(length + 1, parameter.unit);
  }
  const bool asked = parameter.count >= 0 && parameters_[parameter.count].role != Role::value;
  slots_[i].pointer = length == 0 && asked ? nullptr : memory;
  return memory != nullptr;
}

bool Call::prepare_attribute(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  const int count = parameter.count;
  const bool count_given = count >= 0 && !omitted(count);
  // With a size, or with memory for the value, this is the C form of the call.
  const bool as_memory = !omitted(i) && (count_given || (parameter.flags & flag::writable) ||
                                         as_block(argument.given) || PyBytes_Check(argument.given));

  PyObject* const keys = module_.definition(parameters_[parameter.key].type);
  const Ref type(keys ? call_helper("_definitions", "attribute_type", "(OLO)", keys,
                                    static_cast<long long>(slots_[parameter.key].integer),
                                    as_memory ? Py_False : Py_True)
                      : nullptr);
  int is_list = 0;
  if (!type || !PyArg_ParseTuple(type, "bp", &argument.attribute_scalar, &is_list)) {
    return false;
  }
  argument.attribute_is_list = is_list != 0;
  const uint64_t unit = traits(argument.attribute_scalar).size;
  const uint64_t count_unit = parameter.flags & flag::as_bytes ? 1 : unit;
  const auto bytes_in = [&](int counter) {
    return count_in(counter) > UINT32_MAX ? count_in(counter) : count_in(counter) * count_unit;
  };
  if (as_memory) {
    if (!convert_pointer(i)) {
      return false;
    }
    if (count < 0 || count_given) {
      return check_length(i, count_given ? bytes_in(count) : unit);
    }
    return argument.size == unknown_size ? require_count(count) : set_count(count, argument.size / count_unit);
  }

  const Ref items(omitted(i)                                    ? PyTuple_New(0)
                  : is_list && PySequence_Check(argument.given) ? PySequence_Tuple(argument.given)
                                                                : PyTuple_Pack(1, argument.given));
  if (!items) {
    return false;
  }
  uint64_t size = count_given ? bytes_in(count) : omitted(i) ? unit : unit * PyTuple_Size(items);
  if (omitted(i) && !count_given && is_list && parameter.written >= 0) {
    query();
    size = bytes_in(parameter.written);
  }
  // The margin absorbs a library that writes a wider value than the recipe states.
  char* const memory = PyErr_Occurred() ? nullptr : scratch_.allocate(1, size < 256 ? 256 : size);
  for (Py_ssize_t k = 0; memory && k < PyTuple_Size(items); ++k) {
    PyObject* const item = PyTuple_GetItem(items, k);
    Slot slot;
    Region region;
    const bool is_address = argument.attribute_scalar == Scalar::address;
    if (!(is_address ? to_region(item, scratch_, region) : to_scalar(item, argument.attribute_scalar, slot))) {
      return false;
    }
    memcpy(memory + k * unit, is_address ? static_cast<void*>(&region.address) : &slot, unit);
  }
  slots_[i].pointer = memory;
  argument.value.integer = static_cast<int64_t>(size / unit);
  returned_ &= ~(bit(parameter.written) | bit(count));
  return memory && (count < 0 || count_given || set_count(count, size / count_unit));
}

PyObject* Call::linked_result(int i) {
  const Parameter& parameter = parameters_[i];
  const Argument& argument = arguments_[i];
  const char* const memory = static_cast<const char*>(slots_[i].pointer);
  if (parameter.role == Role::view) {
    if (omitted(parameter.count)) {
      return PyLong_FromVoidPtr(argument.value.pointer);
    }
    const auto size = static_cast<Py_ssize_t>(count_in(parameter.count) * parameter.unit);
    return call_helper("_interop", "copy_table", "(y#iI)", argument.value.pointer, size,
                       static_cast<int>(parameter.scalar), parameter.unit);
  }
  const bool is_attribute = parameter.role == Role::attribute;
  const Scalar scalar = is_attribute ? argument.attribute_scalar : parameter.scalar;
  if (is_attribute && !argument.attribute_is_list) {
    return from_scalar(memory, scalar);
  }

  auto length = static_cast<Py_ssize_t>(argument.value.integer);
  if (const int filled = parameter.written >= 0 ? parameter.written : parameter.count;
      !is_attribute && filled >= 0 && slots_[filled].pointer) {
    length = count_in(filled) < static_cast<uint64_t>(length) ? static_cast<Py_ssize_t>(count_in(filled)) : length;
  }
  if (parameter.flags & flag::as_text) {
    return from_text(memory, memory ? strnlen(memory, length) : 0);
  }
  if (!is_attribute && (parameter.flags & flag::as_bytes)) {
    return PyBytes_FromStringAndSize(memory, length);
  }
  if (scalar == Scalar::record) {
    return PySequence_GetSlice(argument.made, 0, length);
  }
  Ref list(PyList_New(length));
  for (Py_ssize_t k = 0; list && k < length; ++k) {
    PyObject* const item = module_.to_python(memory + k * traits(scalar).size, scalar, parameter.type);
    if (!item || PyList_SetItem(list, k, item) < 0) {
      return nullptr;
    }
  }
  return list.release();
}

} // namespace orchestrate::runtime
