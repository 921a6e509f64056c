#include "call.h"

namespace orchestrate::runtime {
namespace {

bool refuse(PyObject* type, const char* message) {
  PyErr_SetString(type, message);
  return false;
}

bool is_collection(PyObject* object) { return PyTuple_Check(object) || PyList_Check(object); }

} // namespace

// Optional parameters can stand anywhere in a C signature. A call with no more arguments than are
// required skips them; a longer one takes every parameter in order. None is the same as leaving
// one out.
bool Call::bind_by_rule(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  const char* const name = module_.text(function_.name);
  if (count > function_.visible_count) {
    PyErr_Format(PyExc_TypeError, "%s() takes at most %d arguments (%zd given)", name, function_.visible_count, count);
    return false;
  }
  const Py_ssize_t keyword_count = keywords ? PyTuple_Size(keywords) : 0;
  uint64_t named = 0;
  Py_ssize_t required_named = 0;
  for (Py_ssize_t k = 0; k < keyword_count; ++k) {
    const char* const keyword = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(keywords, k), nullptr);
    int i = 0;
    while (keyword && i < function_.parameter_count &&
           ((parameters_[i].flags & flag::hidden) || strcmp(keyword, module_.text(parameters_[i].name)) != 0)) {
      ++i;
    }
    if (!keyword || i == function_.parameter_count) {
      return keyword && PyErr_Format(PyExc_TypeError, "%s() got an unexpected keyword argument '%s'", name, keyword);
    }
    named |= bit(i);
    required_named += !(parameters_[i].flags & flag::optional);
    arguments_[i].given = arguments[count + k];
  }
  const uint8_t skipped =
      count + required_named <= function_.required_count ? flag::hidden | flag::optional : flag::hidden;
  Py_ssize_t next = 0;
  for (int i = 0; i < function_.parameter_count; ++i) {
    const uint8_t flags = parameters_[i].flags;
    const bool positional = next < count && !(flags & skipped);
    const bool by_name = named & bit(i);
    if (positional == by_name && (positional || !(flags & (flag::hidden | flag::optional)))) {
      return PyErr_Format(PyExc_TypeError,
                          positional ? "%s() got multiple values for argument '%s'"
                                     : "%s() missing required argument '%s'",
                          name, module_.text(parameters_[i].name));
    }
    PyObject* const given = positional ? arguments[next++] : by_name ? arguments_[i].given : nullptr;
    arguments_[i].given = given == Py_None && (flags & flag::optional) ? nullptr : given;
  }
  return true;
}

bool Call::supply(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  slots_[i].integer = 0;
  returned_ |= parameter.role == Role::value ? 0 : bit(i);
  if (parameter.role == Role::view) {
    argument.value.pointer = nullptr;
    slots_[i].pointer = &argument.value;
  } else if (parameter.role == Role::output && parameter.scalar != Scalar::record) {
    return (slots_[i].pointer = scratch_.allocate(parameter.length, parameter.unit)) != nullptr;
  } else if (parameter.role == Role::output) {
    argument.made = scratch_.keep(module_.new_structs(parameter.type, 1));
    if (!argument.made) {
      return false;
    }
    slots_[i].pointer = as_block(argument.made)->data;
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
    slot.pointer = nullptr;
    return (object == Py_None && (parameter.flags & flag::nullable)) || to_text(object, scratch_, slot);
  case Role::record: return (slot.pointer = const_cast<void*>(struct_bytes(parameter, object))) != nullptr;
  case Role::update: returned_ |= bit(i); [[fallthrough]];
  case Role::reference:
    slot.pointer = &argument.value;
    return parameter.scalar == Scalar::string ? to_text(object, scratch_, argument.value)
                                              : to_scalar(object, parameter.scalar, argument.value);
  case Role::array:
    return object == Py_None || is_integer_like(object) || as_block(object) ? convert_pointer(i) : convert_array(i);
  case Role::callback:
    if (object != Py_None && !is_integer_like(object)) {
      PyObject* const closure =
          scratch_.keep(call_helper("_interop", "callback", "(Os)", object, module_.text(parameter.callback)));
      return closure && to_scalar(closure, Scalar::address, slot);
    }
    return to_scalar(object, Scalar::address, slot);
  case Role::kernel_arguments:
    return is_collection(object) ? (slot.pointer = pack_kernel_arguments(object, scratch_)) != nullptr
                                 : convert_pointer(i);
  case Role::attribute: slot.pointer = nullptr; return true;
  default: return convert_pointer(i);
  }
}

bool Call::convert_pointer(int i) {
  const Parameter& parameter = parameters_[i];
  PyObject* const object = arguments_[i].given;
  Region region;
  if (!to_region(object, scratch_, region)) {
    return false;
  }
  slots_[i].pointer = region.address;
  arguments_[i].size = object == Py_None && (parameter.flags & flag::nullable) ? unknown_size : region.size;
  if (region.readonly && (parameter.flags & flag::writable)) {
    return refuse(PyExc_ValueError,
                  "the function writes here, but the memory is read-only; pass a bytearray or a writable array");
  }
  if (region.on_device && parameter.role != Role::pointer) {
    return refuse(PyExc_TypeError, "expected host memory, not a device array");
  }
  if (as_block(object) && parameter.scalar != Scalar::none && !check_struct_type(parameter, object)) {
    return false;
  }
  const bool holds_one = parameter.role == Role::output ||
                         (parameter.role == Role::pointer && parameter.scalar == Scalar::record && parameter.count < 0);
  return !holds_one || object == Py_None || check_length(i, 1);
}

bool Call::convert_array(int i) {
  const Parameter& parameter = parameters_[i];
  PyObject* const object = arguments_[i].given;
  if (PyUnicode_Check(object) || (PyBytes_Check(object) && parameter.unit > 1) || !PySequence_Check(object)) {
    return raise_expected("a sequence or an address", object);
  }
  // A tuple, so that another thread cannot free an item during the call.
  PyObject* const items = scratch_.keep(PySequence_Tuple(object));
  const Py_ssize_t length = items ? PyTuple_Size(items) : 0;
  char* const memory =
      items ? scratch_.allocate(length + 1, parameter.unit, parameter.scalar == Scalar::record ? 128 : 16) : nullptr;
  for (Py_ssize_t k = 0; memory && k < length; ++k) {
    PyObject* const item = PyTuple_GetItem(items, k);
    Slot slot;
    Region region;
    const void* bytes = nullptr;
    if (parameter.scalar == Scalar::record) {
      bytes = struct_bytes(parameter, item);
    } else if (parameter.scalar == Scalar::address) {
      bytes = to_region(item, scratch_, region) ? static_cast<void*>(&region.address) : nullptr;
    } else if (parameter.scalar == Scalar::string ? to_text(item, scratch_, slot)
                                                  : to_scalar(item, parameter.scalar, slot)) {
      bytes = &slot;
    }
    if (!bytes) {
      return false;
    }
    memcpy(memory + k * parameter.unit, bytes, parameter.unit);
  }
  slots_[i].pointer = length > 0 ? memory : nullptr;
  arguments_[i].size = length == 0 && (parameter.flags & flag::nullable) ? unknown_size : length * parameter.unit;
  return memory != nullptr;
}

bool Call::check_struct_type(const Parameter& parameter, PyObject* object) {
  if (parameter.scalar != Scalar::record) {
    return raise_expected("numbers", object);
  }
  PyObject* const type = module_.definition(parameter.type);
  if (!type || Py_IS_TYPE(object, reinterpret_cast<PyTypeObject*>(type))) {
    return type != nullptr;
  }
  return Ref(call_helper("_structs", "check_type", "(OO)", type, object)) != nullptr;
}

const void* Call::struct_bytes(const Parameter& parameter, PyObject* object) {
  PyObject* const type = module_.definition(parameter.type);
  if (!type) {
    return nullptr;
  }
  if (!Py_IS_TYPE(object, reinterpret_cast<PyTypeObject*>(type)) || as_block(object)->length != 1) {
    object = scratch_.keep(call_helper("_structs", "coerce", "(OO)", type, object));
  }
  return object ? as_block(object)->data : nullptr;
}

PyObject* Call::blame(int i) {
  PyObject* const kind = PyErr_Occurred();
  if (kind == PyExc_TypeError || kind == PyExc_ValueError || kind == PyExc_OverflowError || kind == PyExc_BufferError) {
    PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    const Ref owners[] = {Ref(type), Ref(value), Ref(traceback)};
    PyErr_Format(kind, "%s() argument '%s': %S", module_.text(function_.name), module_.text(parameters_[i].name),
                 value);
  }
  return nullptr;
}

} // namespace orchestrate::runtime
