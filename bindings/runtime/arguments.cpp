// Matches a call's arguments to the C parameters, and converts each by its role, without regard to
// the others.

#include "call.h"

namespace orchestrate::runtime {

/// The parameter of that name, or -1 with an exception set.
inline int Call::find_keyword(PyObject* keyword) const {
  const char* const name = PyUnicode_AsUTF8AndSize(keyword, nullptr);
  if (!name) {
    return -1;
  }
  for (int i = 0; i < function_.parameter_count; ++i) {
    if (!(parameters_[i].flags & flag::hidden) && strcmp(name, name_of(i)) == 0) {
      return i;
    }
  }
  PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument '%s'", module_.text(function_.name), name);
  return -1;
}

// Optional parameters can stand anywhere in a C signature. A call with no more arguments than are
// required skips them; a longer one takes every parameter in order. None is the same as leaving
// one out.
bool Call::bind_by_rule(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  const char* const name = module_.text(function_.name);
  if (count > function_.visible_count) {
    return raise_error(PyExc_TypeError, "%s() takes at most %d arguments (%zd given)", name, function_.visible_count,
                       count);
  }

  const Py_ssize_t keyword_count = keywords ? PyTuple_Size(keywords) : 0;
  uint64_t named = 0;
  Py_ssize_t required_named = 0;
  for (Py_ssize_t k = 0; k < keyword_count; ++k) {
    const int i = find_keyword(PyTuple_GetItem(keywords, k));
    if (i < 0) {
      return false;
    }
    named |= bit(i);
    arguments_[i].given = arguments[count + k];
    if (is_required(parameters_[i])) {
      ++required_named;
    }
  }

  // A parameter with any of these flags takes no positional argument.
  uint8_t skipped = flag::hidden;
  if (count + required_named <= function_.required_count) {
    skipped |= flag::optional;
  }
  Py_ssize_t next = 0;
  for (int i = 0; i < function_.parameter_count; ++i) {
    const Parameter& parameter = parameters_[i];
    PyObject*& given = arguments_[i].given;
    const bool is_named = named & bit(i);
    if (next < count && !(parameter.flags & skipped)) {
      if (is_named) {
        return raise_error(PyExc_TypeError, "%s() got multiple values for argument '%s'", name, name_of(i));
      }
      given = arguments[next++];
    } else if (!is_named) {
      if (is_required(parameter)) {
        return raise_error(PyExc_TypeError, "%s() missing required argument '%s'", name, name_of(i));
      }
      given = nullptr;
    }
    if (given == Py_None && (parameter.flags & flag::optional)) {
      given = nullptr;
    }
  }
  return true;
}

/// For a parameter that was left out. A counter, a fill or an attribute stays zero until it is linked.
bool Call::supply(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  Slot& slot = slots_[i];
  slot.integer = 0;
  if (parameter.role == Role::value) {
    return true;
  }
  returned_ |= bit(i);
  if (parameter.role == Role::view) {
    argument.value.pointer = nullptr;
    slot.pointer = &argument.value;
  } else if (parameter.role == Role::output && parameter.scalar == Scalar::record) {
    argument.structs = scratch_.keep(module_.new_structs(parameter.type, 1));
    if (!argument.structs) {
      return false;
    }
    slot.pointer = block_of(argument.structs).data;
  } else if (parameter.role == Role::output) {
    // The function may write as many as `length` values, of which Python gets the first.
    slot.pointer = scratch_.allocate(parameter.length, parameter.unit);
    return slot.pointer != nullptr;
  }
  return true;
}

bool Call::convert(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  PyObject* const object = argument.given;
  Slot& slot = slots_[i];
  switch (parameter.role) {
  case Role::value: return to_scalar(object, parameter.scalar, slot);
  case Role::text:
    if (object == Py_None && (parameter.flags & flag::nullable)) {
      slot.pointer = nullptr;
      return true;
    }
    return to_text(object, scratch_, slot);
  case Role::record: slot.pointer = struct_bytes(parameter, object); return slot.pointer != nullptr;
  case Role::update: returned_ |= bit(i); [[fallthrough]];
  case Role::reference:
    slot.pointer = &argument.value;
    if (parameter.scalar == Scalar::string) {
      return to_text(object, scratch_, argument.value);
    }
    return to_scalar(object, parameter.scalar, argument.value);
  case Role::array:
    if (object == Py_None || is_integer_like(object) || as_block(object)) {
      return convert_pointer(i);
    }
    return convert_array(i);
  case Role::callback: return convert_callback(i);
  case Role::kernel_arguments:
    if (!PyTuple_Check(object) && !PyList_Check(object)) {
      return convert_pointer(i);
    }
    slot.pointer = pack_kernel_arguments(object, scratch_);
    return slot.pointer != nullptr;
  case Role::attribute: // its type is known only once its key is converted
    slot.pointer = nullptr;
    return true;
  default: return convert_pointer(i);
  }
}

inline bool Call::convert_callback(int i) {
  PyObject* function = arguments_[i].given;
  if (function != Py_None && !is_integer_like(function)) {
    const char* const description = module_.text(parameters_[i].callback);
    function = scratch_.keep(call_helper("_callbacks", "callback", "(Os)", function, description));
  }
  return function && to_scalar(function, Scalar::address, slots_[i]);
}

/// Passes the caller's own memory.
bool Call::convert_pointer(int i) {
  const Parameter& parameter = parameters_[i];
  PyObject* const object = arguments_[i].given;
  Region region;
  if (!to_region(object, scratch_, region)) {
    return false;
  }
  slots_[i].pointer = region.address;
  const bool is_allowed_null = object == Py_None && (parameter.flags & flag::nullable);
  arguments_[i].size = is_allowed_null ? unknown_size : region.size;
  if (region.readonly && (parameter.flags & flag::writable)) {
    return raise_error(PyExc_ValueError,
                       "the function writes here, but the memory is read-only; pass a bytearray or a writable array");
  }
  if (region.on_device && parameter.role != Role::pointer) {
    return raise_error(PyExc_TypeError, "expected host memory, not a device array");
  }
  if (as_block(object) && parameter.scalar != Scalar::none && !check_struct_type(parameter, object)) {
    return false;
  }
  const bool holds_one = parameter.role == Role::output ||
                         (parameter.role == Role::pointer && parameter.scalar == Scalar::record && parameter.count < 0);
  if (holds_one && object != Py_None) {
    return check_length(i, 1);
  }
  return true;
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
  case Scalar::string: converted = to_text(item, scratch_, slot); break;
  default: converted = to_scalar(item, parameter.scalar, slot);
  }
  if (converted) {
    memcpy(memory, bytes, parameter.unit);
  }
  return converted;
}

/// Passes a copy of a sequence, with a zeroed element after the last. An empty one is a null pointer.
bool Call::convert_array(int i) {
  const Parameter& parameter = parameters_[i];
  PyObject* const object = arguments_[i].given;
  if (PyUnicode_Check(object) || (PyBytes_Check(object) && parameter.unit > 1) || !PySequence_Check(object)) {
    return raise_expected("a sequence or an address", object);
  }
  // A tuple, so that another thread cannot free an item during the call.
  PyObject* const items = scratch_.keep(PySequence_Tuple(object));
  if (!items) {
    return false;
  }
  const Py_ssize_t length = PyTuple_Size(items);
  const size_t alignment = parameter.scalar == Scalar::record ? struct_alignment : scalar_alignment;
  char* const memory = scratch_.allocate(length + 1, parameter.unit, alignment);
  if (!memory) {
    return false;
  }
  for (Py_ssize_t k = 0; k < length; ++k) {
    if (!store_element(parameter, PyTuple_GetItem(items, k), memory + k * parameter.unit)) {
      return false;
    }
  }
  slots_[i].pointer = length > 0 ? memory : nullptr;
  const bool is_allowed_null = length == 0 && (parameter.flags & flag::nullable);
  arguments_[i].size = is_allowed_null ? unknown_size : length * parameter.unit;
  return true;
}

/// For a struct object whose memory is passed by pointer.
bool Call::check_struct_type(const Parameter& parameter, PyObject* object) {
  if (parameter.scalar != Scalar::record) {
    return raise_expected("numbers", object);
  }
  PyObject* const type = module_.definition(parameter.type);
  if (!type) {
    return false;
  }
  if (Py_IS_TYPE(object, reinterpret_cast<PyTypeObject*>(type))) {
    return true;
  }
  return Ref(call_helper("_structs", "check_type", "(OO)", type, object)) != nullptr;
}

/// The memory of one struct of the parameter's class, which is made from the object if need be.
void* Call::struct_bytes(const Parameter& parameter, PyObject* object) {
  PyObject* const type = module_.definition(parameter.type);
  if (!type) {
    return nullptr;
  }
  if (!Py_IS_TYPE(object, reinterpret_cast<PyTypeObject*>(type)) || block_of(object).length != 1) {
    object = scratch_.keep(call_helper("_structs", "coerce", "(OO)", type, object));
  }
  return object ? block_of(object).data : nullptr;
}

PyObject* Call::blame(int i) {
  // Only these exact classes are known to take a message as their one argument.
  PyObject* const kind = PyErr_Occurred();
  if (kind == PyExc_TypeError || kind == PyExc_ValueError || kind == PyExc_OverflowError || kind == PyExc_BufferError) {
    PyObject* type = nullptr;
    PyObject* value = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyErr_Format(kind, "%s() argument '%s': %S", module_.text(function_.name), name_of(i), value);
    Py_DecRef(traceback);
    Py_DecRef(value);
    Py_DecRef(type);
  }
  return nullptr;
}

} // namespace orchestrate::runtime
