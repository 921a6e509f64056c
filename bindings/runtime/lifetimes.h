// Memory that the library uses after a call has returned. `_lifetimes.py` holds it. Only arguments.cpp includes this.
#pragma once

#include "call.h"

namespace orchestrate::runtime {

// NOLINTBEGIN(misc-definitions-in-headers): one source includes this, and the others call into it

char* Call::allocate(int i, size_t count, size_t unit, size_t alignment) {
  if (!(parameters_[i].flags & flag::outlives)) {
    return scratch_.allocate(count, unit, alignment);
  }
  Scratch lasting;
  lasting.avoid_stack();
  char* const memory = lasting.allocate(count, unit, alignment);
  arguments_[i].lasting_owner = lasting.kept();
  return memory && retain(i, lasting.kept()) ? memory : nullptr;
}

bool Call::retain(int i, PyObject* object) {
  if (!object || !(parameters_[i].flags & flag::outlives)) {
    return object != nullptr;
  }
  if (!retained_) {
    retained_ = scratch_.keep(PyList_New(0));
  }
  const Ref entry(retained_ ? Py_BuildValue("iO", parameters_[i].ending_function, object) : nullptr);
  return entry && PyList_Append(retained_, entry) == 0;
}

/// The handle that the function made, or else the one that it took first.
inline uint64_t Call::handle_of_call() const {
  for (int i = 0; i < function_.parameter_count; ++i) {
    const Parameter& parameter = parameters_[i];
    if (parameter.role == Role::output && (parameter.flags & flag::points_to_pointers) && slots_[i].pointer) {
      return load<uint64_t>(slots_[i].pointer);
    }
  }
  return first_argument();
}

/// A handle may be passed through a pointer.
uint64_t Call::first_argument() const {
  const Role role = parameters_[0].role;
  return role == Role::output || role == Role::reference || role == Role::update ? count_in(0) : slots_[0].integer;
}

/// After a call that succeeded. `released_handle` is what `first_argument` was before it.
bool Call::settle_lifetimes(uint64_t released_handle) {
  const auto library = static_cast<unsigned long long>(reinterpret_cast<uintptr_t>(module_.table));
  if (releases_memory(function_) && module_.holds_memory()) {
    const auto handle = static_cast<unsigned long long>(released_handle);
    if (!Ref(call_helper("_lifetimes", "release", "(KIK)", library, 1 + callable_.index, handle))) {
      return false;
    }
  }
  if (!retained_) {
    return true;
  }
  __atomic_store_n(&module_.has_retained, true, __ATOMIC_RELAXED);
  const auto handle = static_cast<unsigned long long>(handle_of_call());
  return Ref(call_helper("_lifetimes", "retain", "(KKO)", library, handle, retained_)) != nullptr;
}

/// An output that the library has not written yet becomes an object that reads it when it is used.
PyObject* Call::lasting_to_python(int i, const char* memory, Scalar scalar) {
  const bool is_integer = traits(scalar).least <= traits(scalar).most;
  if (!is_integer || !omitted(i) || load_integer(memory, scalar) != 0) {
    return module_.to_python(memory, scalar, parameters_[i].type);
  }
  return call_helper("_lifetimes", "Late", "(KiO)", memory, static_cast<int>(scalar), arguments_[i].lasting_owner);
}

// NOLINTEND(misc-definitions-in-headers)

} // namespace orchestrate::runtime
