// Passes the caller's own memory, or a copy of a sequence. What can be checked without regard to the other
// arguments is checked here, and the rest in checks.cpp. Only arguments.cpp includes this.
#pragma once

#include "call.h"

namespace orchestrate::runtime {

// NOLINTBEGIN(misc-definitions-in-headers): one source includes this, and links.cpp calls into it

bool Call::convert_pointer(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  PyObject* const object = argument.given;
  const bool reads_one =
      parameter.role == Role::pointer && parameter.length == 1 && !(parameter.flags & flag::writable);
  if (reads_one && (PyFloat_Check(object) || PyComplex_Check(object))) {
    numbers_ |= bit(i);
    unlinked_ |= bit(i);
    return true;
  }
  argument.layout = nullptr;
  if (const Handle* const handle = as_handle(object); handle && points_to_class(parameter)) {
    argument.region = dense_region(handle->place, traits(handle->scalar).size, raw_byte, Place::host);
    return pass_region(i);
  }
  if (receives_pointer(i)) {
    return buffer_to_region(object, scratch_, argument.region) && pass_region(i);
  }
  return to_region(object, scratch_, argument.region, parameter.length_formula ? &argument.layout : nullptr) &&
         pass_region(i);
}

/// Whether the caller passed a ctypes pointer that the function is to set, as C would with `&pointer`.
inline bool Call::receives_pointer(int i) const {
  constexpr uint16_t writes_pointers = flag::writable | flag::points_to_pointers;
  const Parameter& parameter = parameters_[i];
  const bool may_write_one = (parameter.flags & writes_pointers) == writes_pointers ||
                             (parameter.role == Role::attribute && (parameter.flags & flag::writable));
  PyObject* const object = arguments_[i].given;
  if (!may_write_one || form_of(object) != Form::ctypes_pointer) {
    return false;
  }
  const bool receives = Ref(call_helper("_arrays", "is_receiver", "(O)", object)) == Py_True;
  PyErr_Clear();
  return receives;
}

/// Programs of the classic style make a buffer for text as `b" " * size`, and have the library write into it.
inline bool Call::fills_bytes(int i) const {
  return module_.is_classic() && parameters_[i].role == Role::fill && PyBytes_CheckExact(arguments_[i].given);
}

/// Passes `region`, which is set.
bool Call::pass_region(int i) {
  const Parameter& parameter = parameters_[i];
  PyObject* const object = arguments_[i].given;
  Region& region = arguments_[i].region;
  slots_[i].pointer = region.address;
  unlinked_ |= bit(i);
  if (!region.address && (parameter.flags & flag::nullable)) {
    region.size = unknown_size;
  }
  if (fills_bytes(i)) {
    // Python has one object for each single byte, which no library may change. Only a NUL would fit there.
    if (region.size <= 1) {
      region.address = slots_[i].pointer = scratch_.allocate(1, 1);
    }
  } else if (region.readonly && (parameter.flags & flag::writable)) {
    return raise_error(PyExc_ValueError,
                       "the function writes here, but the memory is read-only; pass a bytearray or a writable array");
  }
  // The runtime itself reads a count, and copies a struct, so this cannot wait.
  const bool is_on_host = parameter.role != Role::pointer || (parameter.flags & flag::points_to_count);
  if ((is_on_host && !check_place(i, Place::host)) || !retain(i, object)) {
    return false;
  }
  if (as_block(object) && (!check_counts(object) || !pass_struct(i))) {
    return false;
  }
  const bool holds_one =
      parameter.role == Role::output || (parameter.flags & flag::points_to_count) ||
      (parameter.role == Role::pointer && parameter.scalar == Scalar::record && !has_length(parameter));
  if (!holds_one || !region.address) {
    return true;
  }
  return check_length(i, 1, parameter.unit) && give_spare_room(i);
}

/// For a struct object whose memory is passed by pointer. It may stand for its first member.
inline bool Call::pass_struct(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  if ((parameter.flags & flag::writable) && has_guard(block_of(argument.given))) {
    unfinished_ |= bit(i);
  }
  if (parameter.scalar == Scalar::none) {
    return true;
  }
  if (parameter.scalar != Scalar::record) {
    return raise_expected("numbers", argument.given);
  }
  PyObject* const type = module_.definition(parameter.type);
  if (!type || Py_IS_TYPE(argument.given, reinterpret_cast<PyTypeObject*>(type))) {
    return type != nullptr;
  }
  const Ref member(call_helper("_arrays", "leading_struct", "(OO)", type, argument.given));
  if (member) {
    Region& region = argument.region;
    region.size = region.contiguous_size = region.content_size = block_of(member).size;
  }
  return member != nullptr;
}

/// A newer library may write a longer struct than its header had. Memory that has no room for that is passed as a
/// copy that has, and copied back.
inline bool Call::give_spare_room(int i) {
  const Parameter& parameter = parameters_[i];
  const Region& region = arguments_[i].region;
  const Block* const block = as_block(arguments_[i].given);
  const bool has_room =
      region.size == unknown_size || region.size >= parameter.unit + spare_struct_bytes || (block && block->allocation);
  if (has_room || (parameter.flags & (flag::receives_struct | flag::outlives)) != flag::receives_struct ||
      region.place != Place::host) {
    return true;
  }
  char* const copy = scratch_.allocate(1, parameter.unit + spare_struct_bytes, struct_alignment);
  if (copy) {
    slots_[i].pointer = memcpy(copy, region.address, region.contiguous_size);
    unfinished_ |= bit(i);
  }
  return copy != nullptr;
}

/// After the call.
bool Call::finish_pointer(int i) {
  const Argument& argument = arguments_[i];
  if (parameters_[i].role == Role::array && !as_block(argument.given)) {
    return write_back(i);
  }
  if (argument.given && slots_[i].pointer != argument.region.address) {
    memcpy(argument.region.address, slots_[i].pointer, argument.region.contiguous_size);
    return true;
  }
  return check_guard(argument.given ? argument.given : argument.structs);
}

inline bool Call::convert_array(int i) {
  PyObject* const object = arguments_[i].given;
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    return copy_sequence(i);
  }
  if (object == Py_None || as_block(object) || is_address(object) || form_of(object) == Form::masked) {
    return convert_pointer(i);
  }
  return can_pass_as_is(i) ? pass_region(i) : copy_sequence(i);
}

/// An array that the function may change is not copied if it has the very elements, so that the caller sees every
/// change. One with no length is, since it may lack the zero that ends a copy.
inline bool Call::can_pass_as_is(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  if (!(parameter.flags & flag::written_back) || !has_length(parameter) || !PyObject_CheckBuffer(argument.given)) {
    return false;
  }
  const Region& region = argument.region;
  if (!to_region(argument.given, scratch_, argument.region)) {
    PyErr_Clear();
    return false;
  }
  const Element wanted = {parameter.element, false, parameter.unit};
  return region.place == Place::host && !region.readonly && region.size > 0 && region.element.size == wanted.size &&
         wanted.kind != ElementKind::opaque && region.element.kind != ElementKind::opaque &&
         fit_of(region.element, wanted) == Fit::fits;
}

/// Converts one item of a sequence, and writes its C value to `memory`.
inline bool Call::store_element(const Parameter& parameter, PyObject* item, char* memory) {
  Slot slot;
  const void* bytes = &slot;
  bool converted = false;
  switch (parameter.scalar) {
  case Scalar::record:
    bytes = struct_bytes(parameter, item);
    converted = bytes != nullptr;
    break;
  case Scalar::address: converted = to_address(item, scratch_, slot); break;
  case Scalar::string: converted = convert_text(item, slot); break;
  default: converted = to_scalar(item, parameter.scalar, slot);
  }
  if (converted) {
    memcpy(memory, bytes, parameter.unit);
  }
  return converted;
}

/// Passes a copy of a sequence, with a zeroed element after the last. An empty one is a null pointer.
inline bool Call::copy_sequence(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  PyObject* const object = argument.given;
  if (PyUnicode_Check(object) || (PyBytes_Check(object) && parameter.unit > 1) || !PySequence_Check(object)) {
    return raise_expected("a sequence or an address", object);
  }
  // A tuple, so that another thread cannot free an item during the call.
  PyObject* const items = scratch_.keep(PySequence_Tuple(object));
  if (!retain(i, items)) {
    return false;
  }
  const Py_ssize_t length = PyTuple_Size(items);
  const Py_ssize_t size = length * parameter.unit;
  const size_t alignment = parameter.scalar == Scalar::record ? struct_alignment : scalar_alignment;
  char* const memory = allocate(i, length + 1, parameter.unit, alignment);
  if (!memory) {
    return false;
  }
  for (Py_ssize_t k = 0; k < length; ++k) {
    if (!store_element(parameter, PyTuple_GetItem(items, k), memory + k * parameter.unit)) {
      return false;
    }
  }
  slots_[i].pointer = length > 0 ? memory : nullptr;
  argument.region = dense_region(slots_[i].pointer, size, raw_byte, Place::host);
  if (length == 0 && (parameter.flags & flag::nullable)) {
    argument.region.size = unknown_size;
  }
  argument.layout = nullptr;
  unlinked_ |= bit(i);
  if (!(parameter.flags & flag::written_back) || !PyList_Check(object)) {
    return true;
  }
  // A second copy shows afterwards which items the function changed.
  char* const before = scratch_.allocate(1, size);
  argument.value.pointer = before ? memcpy(before, memory, size) : nullptr;
  unfinished_ |= bit(i);
  return before != nullptr;
}

/// Puts the items that the function changed into the caller's list.
inline bool Call::write_back(int i) {
  const Parameter& parameter = parameters_[i];
  const Argument& argument = arguments_[i];
  const char* const before = static_cast<const char*>(argument.value.pointer);
  const char* const after = static_cast<const char*>(slots_[i].pointer);
  for (Py_ssize_t at = 0; at < argument.region.content_size; at += parameter.unit) {
    if (memcmp(before + at, after + at, parameter.unit) == 0) {
      continue;
    }
    PyObject* const item = module_.to_python(after + at, parameter.scalar, parameter.type);
    if (!item || PyList_SetItem(argument.given, at / parameter.unit, item) < 0) {
      return false;
    }
  }
  return true;
}

// NOLINTEND(misc-definitions-in-headers)

} // namespace orchestrate::runtime
