// What `_internal.utils` offers the generated modules, through a capsule.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <errno.h>
#include <orchestrate/tables.h>
#include <stdio.h>
#include <string.h>

// The runtime's module gives way where the user's package has an `_internal.utils` of its own.
#ifndef ORCHESTRATE_RUNTIME
#define ORCHESTRATE_RUNTIME "utils"
#define ORCHESTRATE_RUNTIME_INIT PyInit_utils
#endif

ORCHESTRATE_MARK_MAJOR(ORCHESTRATE_CUDA_MAJOR);

namespace orchestrate::runtime {

inline constexpr const char* api_capsule_name = "orchestrate.runtime.4";

/// Each function fills in a new module from its table, or returns false with an exception set.
struct Api {
  int cuda_major;
  bool (*start_loader)(PyObject* module, const tables::Loader* table);
  bool (*start_cy)(PyObject* module, tables::Cy* table, PyObject* loader);
  bool (*start_lowpp)(PyObject* module, const tables::Lowpp* table, PyObject* loader);
};

/// Owns one reference, or none. It takes over the one that it is given.
class Ref {
public:
  explicit Ref(PyObject* object = nullptr) : object_(object) {}
  Ref(const Ref&) = delete;
  Ref& operator=(const Ref&) = delete;
  /// The function makes less code to compile than the macro, at each of the many places that this runs.
  ~Ref() {
    if (object_) {
      Py_DecRef(object_);
    }
  }

  operator PyObject*() const { return object_; }

  PyObject* release() {
    PyObject* const object = object_;
    object_ = nullptr;
    return object;
  }

private:
  PyObject* object_;
};

/// `from .name import ...` on behalf of `module`; returns the imported module.
inline PyObject* import_relative(PyObject* module, const char* name) {
  const Ref from_list(Py_BuildValue("(s)", "__name__"));
  if (!from_list) {
    return nullptr;
  }
  return PyImport_ImportModuleLevel(name, PyModule_GetDict(module), nullptr, from_list, 1);
}

/// The slots of a module that keeps its state process-wide and is safe without the GIL.
template <int (*Execute)(PyObject*)>
inline PyModuleDef_Slot module_slots[] = {
    {Py_mod_exec, reinterpret_cast<void*>(Execute)},
#ifdef Py_GIL_DISABLED
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, nullptr},
};

/// `doc` may be null. As a constant, the definition needs no code to run when the module is loaded.
constexpr PyModuleDef module_definition(const char* name, const char* doc, PyModuleDef_Slot* slots) {
  PyModuleDef definition = {};
  definition.m_base = PyModuleDef_HEAD_INIT;
  definition.m_name = name;
  definition.m_doc = doc;
  definition.m_slots = slots;
  return definition;
}

} // namespace orchestrate::runtime
