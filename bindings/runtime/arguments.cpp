// Matches a call's arguments to the C parameters, and converts each by its role, without regard to
// the others.

#include "call.h"
#include "lifetimes.h"
#include "pointers.h"
#include "system.h"

namespace orchestrate::runtime {
namespace {

/// None, 0 or a null ctypes pointer.
bool is_null(PyObject* object) {
  if (PyUnicode_Check(object) || PyBytes_Check(object)) {
    return false;
  }
  Slot address;
  return object == Py_None ||
         ((quick_integer(object, Scalar::address, address) || read_ctypes_pointer(object, address.pointer)) &&
          !address.pointer);
}

/// Whether an int that is given for a pointer to a count is the count itself. No memory lies at such an address.
bool is_count(PyObject* object) {
#ifdef _WIN32
  constexpr int64_t lowest_address = 64 << 10;
#else
  constexpr int64_t lowest_address = 4 << 20;
#endif
  Slot number;
  if (!is_integer_like(object) || !to_scalar(object, Scalar::int64, number)) {
    PyErr_Clear();
    return false;
  }
  if (number.integer < lowest_address || number.integer > UINT32_MAX) {
    return number.integer != 0 && number.integer < lowest_address; // 0 is a null pointer
  }
#ifdef _WIN32
  return !system::is_mapped(number.pointer);
#else
  const bool is_address = Ref(call_helper("_places", "is_in_heap", "(O)", object)) != Py_False;
  PyErr_Clear();
  return !is_address;
#endif
}

} // namespace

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
// required skips them; a longer one takes every parameter in order. A shorter one also skips the
// scalar results, and if it is still too short, the counts that arrays tell. None is the same as
// leaving one out.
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
  uint16_t skipped = flag::hidden;
  Py_ssize_t lacking = function_.required_count - count - required_named;
  if (lacking >= 0) {
    skipped |= flag::optional;
  }
  if (lacking > 0) {
    skipped |= flag::scalar_result;
    for (int i = 0; i < function_.parameter_count; ++i) {
      const bool is_result = is_required(parameters_[i]) && (parameters_[i].flags & flag::scalar_result);
      lacking -= is_result && !(named & bit(i)) ? 1 : 0;
    }
  }
  if (lacking > 0) {
    skipped |= flag::implied_count;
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
      if (is_required(parameter) && !(parameter.flags & (flag::scalar_result | flag::implied_count))) {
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

/// For a parameter that was left out. A counter, a number, a fill or an attribute stays zero until it is linked.
bool Call::supply(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  Slot& slot = slots_[i];
  slot.integer = 0;
  if (parameter.flags & (flag::implied_count | flag::points_to_count)) {
    uncounted_ |= bit(i);
  }
  if (parameter.role == Role::value) {
    return true;
  }
  returned_ |= bit(i);
  if (parameter.role == Role::update) { // a classic count, which is then zero
    argument.value.integer = 0;
    slot.pointer = &argument.value;
    counted_ |= bit(i);
    return true;
  }
  if (parameter.role != Role::output) {
    argument.value.pointer = nullptr;
    slot.pointer = parameter.role == Role::view ? &argument.value : nullptr;
    unlinked_ |= bit(i);
    return true;
  }
  if (parameter.scalar == Scalar::record) {
    argument.structs = scratch_.keep(module_.new_structs(parameter.type, 1));
    slot.pointer = retain(i, argument.structs) ? block_of(argument.structs).data : nullptr;
  } else {
    // The function may write as many as `length` values, of which Python gets the first.
    slot.pointer = allocate(i, parameter.length + 1, sizeof(Slot));
  }
  return slot.pointer != nullptr;
}

/// Whether None stands for a parameter that only the shortest calls leave out.
inline bool Call::leaves_out(int i) const {
  const uint16_t flags = parameters_[i].flags;
  return arguments_[i].given == Py_None && (flags & (flag::implied_count | flag::scalar_result)) &&
         !(flags & flag::nullable);
}

bool Call::convert(int i) {
  const Parameter& parameter = parameters_[i];
  PyObject* object = arguments_[i].given;
  Slot& slot = slots_[i];
  if (leaves_out(i)) {
    arguments_[i].given = nullptr;
    return supply(i);
  }
  switch (parameter.role) {
  case Role::value: return to_scalar(object, parameter.scalar, slot);
  case Role::text:
    if ((parameter.flags & flag::nullable) && is_null(object)) {
      slot.pointer = nullptr;
      return true;
    }
    if (parameter.flags & flag::outlives) {
      object = scratch_.keep(call_helper("_lifetimes", "lasting_text", "(O)", object));
    }
    return object && convert_text(object, slot);
  case Role::record: slot.pointer = struct_bytes(parameter, object); return slot.pointer != nullptr;
  case Role::update: returned_ |= bit(i); [[fallthrough]];
  case Role::reference: return convert_reference(i);
  case Role::array: return convert_array(i);
  case Role::callback: return convert_callback(i);
  case Role::kernel_arguments:
    if (!PyTuple_Check(object) && !PyList_Check(object)) {
      return convert_pointer(i);
    }
    slot.pointer = pack_kernel_arguments(object, scratch_);
    return slot.pointer != nullptr;
  case Role::attribute: // its type is known only once its key is converted
    slot.pointer = nullptr;
    unlinked_ |= bit(i);
    return true;
  default: return parameter.flags & flag::points_to_count ? convert_count_pointer(i) : convert_pointer(i);
  }
}

/// The classic style takes bytes alone, and lets them run on after a NUL, as those that it returns do.
bool Call::convert_text(PyObject* object, Slot& slot) {
  if (!module_.is_classic()) {
    return to_text(object, scratch_, slot);
  }
  if (PyByteArray_Check(object)) {
    object = scratch_.keep(PyBytes_FromObject(object));
  } else if (!PyBytes_Check(object)) {
    return raise_expected("bytes", object);
  }
  slot.pointer = object ? PyBytes_AsString(object) : nullptr;
  return slot.pointer != nullptr;
}

/// Passes a value through a pointer.
bool Call::convert_reference(int i) {
  const Parameter& parameter = parameters_[i];
  PyObject* object = arguments_[i].given;
  Slot* storage = &arguments_[i].value;
  if (parameter.flags & flag::outlives) {
    storage = reinterpret_cast<Slot*>(allocate(i, 1, sizeof(Slot)));
    if (storage && parameter.scalar == Scalar::string) {
      object = scratch_.keep(call_helper("_lifetimes", "lasting_text", "(O)", object));
    }
    if (!storage || !object) {
      return false;
    }
  }
  slots_[i].pointer = storage;
  if (parameter.scalar == Scalar::string) {
    return convert_text(object, *storage);
  }
  // As with `&handle` in C, the object sees what the function writes.
  if (const Handle* const handle = as_handle(object);
      handle && !(parameter.flags & flag::outlives) && traits(handle->scalar).size == traits(parameter.scalar).size) {
    slots_[i].pointer = handle->place;
    return true;
  }
  return to_scalar(object, counter_scalar(parameter), *storage);
}

/// A pointer to a count takes the number too. An output then returns the new one.
inline bool Call::convert_count_pointer(int i) {
  if (!is_count(arguments_[i].given)) {
    return convert_pointer(i);
  }
  if (parameters_[i].role == Role::output) {
    returned_ |= bit(i);
  }
  return convert_reference(i);
}

inline bool Call::convert_callback(int i) {
  PyObject* function = arguments_[i].given;
  if (function != Py_None && !is_integer_like(function) && (PyCallable_Check(function) || !is_address(function))) {
    const char* const description = module_.text(parameters_[i].callback);
    function = scratch_.keep(call_helper("_callbacks", "callback", "(Os)", function, description));
  }
  return function && to_scalar(function, Scalar::address, slots_[i]);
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
  return object && check_counts(object) ? block_of(object).data : nullptr;
}

PyObject* Call::blame(int i) {
  // Only these exact classes are known to take a message as their one argument.
  PyObject* const kind = PyErr_Occurred();
  if (kind == PyExc_TypeError || kind == PyExc_ValueError || kind == PyExc_OverflowError || kind == PyExc_BufferError ||
      (kind == PyExc_RuntimeError && module_.is_classic())) {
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
