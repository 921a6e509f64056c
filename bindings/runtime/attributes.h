// An attribute is a `void*` whose type depends on an enum parameter, its key. The recipe gives the type
// for each key. Only links.cpp includes this. A call has one of three forms:
//
//   get(key)                  the runtime supplies the memory and returns the value
//   set(key, 3)               the runtime stores the value in memory of the key's type
//   get(key, buffer, size)    the caller passes memory, as in C, which works for any key
#pragma once

#include "call.h"

namespace orchestrate::runtime {

inline bool Call::link_attribute(int i) {
  if (attribute_is_memory(i)) {
    return find_attribute_type(i, "attribute_type_or_bytes") && link_attribute_memory(i);
  }
  if (!find_attribute_type(i, "attribute_type")) {
    return false;
  }
  if (omitted(i)) {
    return supply_attribute(i);
  }
  return store_attribute(i);
}

/// Whether the caller passed memory, and not a value. An int could be either, so it is an address
/// only where the function writes, or where a size comes with it.
inline bool Call::attribute_is_memory(int i) const {
  const Parameter& parameter = parameters_[i];
  PyObject* const given = arguments_[i].given;
  if (!given) {
    return false;
  }
  return is_given(parameter.count) || (parameter.flags & flag::writable) || as_block(given) || PyBytes_Check(given);
}

/// Asks a function of `_definitions.py` for the type that goes with the key.
inline bool Call::find_attribute_type(int i, const char* helper) {
  const int8_t key = parameters_[i].key;
  PyObject* const key_class = module_.definition(parameters_[key].type);
  if (!key_class) {
    return false;
  }
  const Ref type(call_helper("_definitions", helper, "(OL)", key_class, static_cast<long long>(slots_[key].integer)));
  Argument& argument = arguments_[i];
  int is_list = 0;
  if (!type || !PyArg_ParseTuple(type, "bOIp", &argument.attribute_scalar, &argument.attribute_class,
                                 &argument.attribute_unit, &is_list)) {
    return false;
  }
  argument.attribute_is_list = is_list != 0;
  return true;
}

/// The bytes that a count of 1 stands for in an attribute's counters.
inline uint64_t Call::attribute_count_unit(int i) const {
  if ((parameters_[i].flags & flag::counts_bytes) || arguments_[i].attribute_unit == 0) {
    return 1;
  }
  return arguments_[i].attribute_unit;
}

/// What one of an attribute's counters holds, in bytes.
inline uint64_t Call::attribute_bytes_in(int i, int counter) const {
  const uint64_t count = count_in(counter);
  if (count > UINT32_MAX) {
    return count; // too large as it is, and a product could wrap around to a small size
  }
  return count * attribute_count_unit(i);
}

/// The caller passed memory. Checks it against the size, or else makes the size from it.
inline bool Call::link_attribute_memory(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  // Where the value is a pointer, or may be one, a ctypes pointer holds it.
  const bool may_be_pointer = argument.attribute_scalar == Scalar::address || argument.attribute_unit == 0;
  if (may_be_pointer && !(parameter.flags & flag::writable) && form_of(argument.given) == Form::ctypes_pointer) {
    if (!buffer_to_region(argument.given, scratch_, argument.region) || !pass_region(i)) {
      return false;
    }
  } else if (!convert_pointer(i)) {
    return false;
  }
  const int counter = parameter.count;
  if (counter < 0) {
    return check_length(i, argument.attribute_unit ? argument.attribute_unit : 1, 1);
  }
  if (is_given(counter)) {
    return check_length(i, attribute_bytes_in(i, counter), 1);
  }
  if (argument.region.size == unknown_size) {
    return require_count(counter);
  }
  if (argument.attribute_unit == 0 && !(parameter.flags & flag::counts_bytes) && argument.region.size > 0) {
    return raise_error(PyExc_TypeError, "the size of its items is not known, so '%s' must be given", name_of(counter));
  }
  return check_length(i, argument.region.content_size, 1) &&
         set_count(counter, argument.region.content_size / attribute_count_unit(i));
}

/// The caller left the value out. Makes room for the size that was given, for as long a list as the
/// function says that it has, for a long one that the function pads, or else for one item.
inline bool Call::supply_attribute(int i) {
  const Parameter& parameter = parameters_[i];
  const Argument& argument = arguments_[i];
  uint64_t size = argument.attribute_unit;
  if (is_given(parameter.count)) {
    size = attribute_bytes_in(i, parameter.count);
  } else if (argument.attribute_is_list && parameter.written >= 0) {
    if (!query_counts()) {
      return false;
    }
    size = attribute_bytes_in(i, parameter.written);
  } else if (argument.attribute_is_list && parameter.padding_formula) {
    constexpr uint64_t padded_length = 256;
    size *= padded_length;
  }
  if (argument.attribute_scalar == Scalar::record) {
    const auto length = static_cast<Py_ssize_t>(size / argument.attribute_unit);
    return use_attribute_structs(i, new_array(argument.attribute_class, length));
  }
  return allocate_attribute(i, size) && set_attribute_size(i, size);
}

/// The caller passed a value, or for a list a sequence of them.
inline bool Call::store_attribute(int i) {
  const Argument& argument = arguments_[i];
  if (argument.attribute_scalar == Scalar::record) {
    return use_attribute_structs(i, call_helper("_definitions", "attribute_structs", "(OOi)", argument.attribute_class,
                                                argument.given, argument.attribute_is_list));
  }
  const bool is_sequence =
      argument.attribute_is_list && PySequence_Check(argument.given) && !is_address(argument.given);
  const Ref items(is_sequence ? PySequence_Tuple(argument.given) : PyTuple_Pack(1, argument.given));
  if (!items) {
    return false;
  }
  const Scalar scalar = argument.attribute_scalar;
  const uint64_t unit = traits(scalar).size;
  const Py_ssize_t length = PyTuple_Size(items);
  if (!allocate_attribute(i, length * unit)) {
    return false;
  }
  char* const memory = static_cast<char*>(slots_[i].pointer);
  for (Py_ssize_t k = 0; k < length; ++k) {
    PyObject* const item = PyTuple_GetItem(items, k);
    Slot slot;
    const bool converted = scalar == Scalar::address ? to_address(item, scratch_, slot) : to_scalar(item, scalar, slot);
    if (!converted) {
      return false;
    }
    memcpy(memory + k * unit, &slot, unit);
  }
  return set_attribute_size(i, length * unit);
}

/// Takes over an array of structs, which may be null after a failure, and points the slot to it.
inline bool Call::use_attribute_structs(int i, PyObject* structs) {
  arguments_[i].structs = scratch_.keep(structs);
  if (!retain(i, arguments_[i].structs)) {
    return false;
  }
  slots_[i].pointer = block_of(structs).data;
  arguments_[i].capacity = block_of(structs).length;
  hide_counters(parameters_[i]);
  return set_attribute_size(i, block_of(structs).size);
}

/// Points the slot to `size` zeroed bytes.
inline bool Call::allocate_attribute(int i, uint64_t size) {
  // The margin absorbs a library that writes a wider value than the recipe states.
  constexpr uint64_t least_size = 256;
  slots_[i].pointer = allocate(i, 1, size < least_size ? least_size : size);
  arguments_[i].capacity = static_cast<Py_ssize_t>(size / arguments_[i].attribute_unit);
  hide_counters(parameters_[i]);
  return slots_[i].pointer != nullptr;
}

/// Tells the function the size in bytes of the memory that was supplied, unless the caller has.
inline bool Call::set_attribute_size(int i, uint64_t size) {
  const int counter = parameters_[i].count;
  if (counter < 0 || is_given(counter)) {
    return true;
  }
  return set_count(counter, size / attribute_count_unit(i));
}

inline PyObject* Call::attribute_to_python(int i) {
  const Argument& argument = arguments_[i];
  Py_ssize_t length = argument.capacity;
  if (argument.attribute_scalar == Scalar::record) {
    return PySequence_GetSlice(argument.structs, 0, length);
  }
  if (!argument.attribute_is_list) {
    PyObject* const handle_class = argument.attribute_class == Py_None ? nullptr : argument.attribute_class;
    return from_scalar(slots_[i].pointer, argument.attribute_scalar, handle_class);
  }
  // The first item stays, since it may be the whole answer. A caller who gave the size gets that many.
  if (!is_given(parameters_[i].count) && length > 1) {
    length = without_padding(i, argument.attribute_scalar, length);
    length = length > 0 ? length : 1;
  }
  return list_to_python(i, argument.attribute_scalar, length);
}

} // namespace orchestrate::runtime
