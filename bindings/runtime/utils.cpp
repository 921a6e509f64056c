// The module `_internal.utils`, which holds the whole runtime, and the helpers that its parts share.

#include "block.h"
#include "callbacks.h"
#include "loader.h"
#include "lowpp.h"
#include "memory.h"

namespace orchestrate::runtime {

PyObject* function_not_found_error;
PyObject* library_not_found_error;
Names names;

namespace {

PyObject* utils_module;
Api api;

/// A module that is imported again gets the class that was made the first time.
bool add_error(PyObject* module, const char* name, const char* doc, PyObject*& error) {
  if (!error) {
    char qualified[512];
    PyOS_snprintf(qualified, sizeof qualified, "%s.%s", PyModule_GetName(module), name);
    error = PyErr_NewExceptionWithDoc(qualified, doc, PyExc_RuntimeError, nullptr);
  }
  return error && PyModule_AddObjectRef(module, name, error) == 0;
}

bool check_package_major(PyObject* module) {
  const Ref build(import_relative(module, "_build"));
  if (!build) {
    return false;
  }
  const Ref major(PyObject_GetAttrString(build, "CUDA_MAJOR"));
  if (!major) {
    return false;
  }
  if (PyLong_AsLong(major) != ORCHESTRATE_CUDA_MAJOR) {
    return raise_error(
        PyExc_ImportError,
        "%s was built for CUDA %d, but the package around it for CUDA %S; rebuild or reinstall the package",
        PyModule_GetName(module), ORCHESTRATE_CUDA_MAJOR, static_cast<PyObject*>(major));
  }
  return true;
}

bool add_api(PyObject* module) {
  api.cuda_major = ORCHESTRATE_CUDA_MAJOR;
  api.start_loader = start_loader;
  api.start_cy = start_cy;
  api.start_lowpp = start_lowpp;
  const Ref capsule(PyCapsule_New(&api, api_capsule_name, nullptr));
  return capsule && PyModule_AddObjectRef(module, "_api", capsule) == 0;
}

bool intern_names() {
#define ORCHESTRATE_INTERN(member, text) names.member = PyUnicode_InternFromString(text);
  ORCHESTRATE_NAMES(ORCHESTRATE_INTERN)
#undef ORCHESTRATE_INTERN
  return !PyErr_Occurred();
}

int execute(PyObject* module) {
  utils_module = Py_NewRef(module);
  const bool done =
      check_package_major(module) && intern_names() && learn_int_tags() && add_api(module) &&
      add_region_reader(module) && PyModule_AddIntConstant(module, "__cuda_major__", ORCHESTRATE_CUDA_MAJOR) == 0 &&
      add_error(module, "FunctionNotFoundError", "The library that was loaded lacks this function.",
                function_not_found_error) &&
      add_error(module, "LibraryNotFoundError", "The library could not be found or loaded.", library_not_found_error) &&
      add_block_type(module) && add_field_type(module) && add_handle_types(module) && make_callable_type() &&
      PyModule_AddFunctions(module, scalar_functions) == 0 && PyModule_AddFunctions(module, memory_functions) == 0 &&
      PyModule_AddFunctions(module, dynamic_library_functions) == 0 &&
      PyModule_AddFunctions(module, callback_functions) == 0;
  return done ? 0 : -1;
}

PyModuleDef definition =
    module_definition(ORCHESTRATE_RUNTIME, "The runtime that the generated modules share.", module_slots<execute>);

} // namespace

PyObject* find_helper(const char* module, const char* function) {
  const Ref helpers(import_relative(utils_module, module));
  return helpers ? PyObject_GetAttrString(helpers, function) : nullptr;
}

PyObject* call_helper(const char* module, const char* function, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const Ref arguments(Py_VaBuildValue(format, values));
  va_end(values);
  if (!arguments) {
    return nullptr;
  }
  const Ref callable(find_helper(module, function));
  if (!callable) {
    return nullptr;
  }
  return PyObject_Call(callable, arguments, nullptr);
}

bool has_attribute_keeping_error(PyObject* object, PyObject* name) {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  const Ref attribute(PyObject_GetAttr(object, name));
  PyErr_Restore(type, value, traceback);
  return attribute != nullptr;
}

bool raise_error(PyObject* type, const char* format, ...) {
  va_list values;
  va_start(values, format);
  PyErr_FormatV(type, format, values);
  va_end(values);
  return false;
}

bool raise_expected(const char* what, PyObject* object) {
  PyErr_Clear();
  if (const Ref name(PyType_GetName(Py_TYPE(object))); name) {
    PyErr_Format(PyExc_TypeError, "expected %s, not %U", what, static_cast<PyObject*>(name));
  }
  return false;
}

void* capsule_attribute(PyObject* owner, const char* name) {
  const Ref capsule(PyObject_GetAttrString(owner, name));
  if (!capsule) {
    return nullptr;
  }
  return PyCapsule_GetPointer(capsule, nullptr);
}

bool add_bound_functions(PyObject* module, PyMethodDef* methods, void* state) {
  const Ref self(PyCapsule_New(state, nullptr, nullptr));
  if (!self) {
    return false;
  }
  const Ref module_name(PyModule_GetNameObject(module));
  if (!module_name) {
    return false;
  }
  for (PyMethodDef* method = methods; method->ml_name; ++method) {
    const Ref function(PyCFunction_NewEx(method, self, module_name));
    if (!function || PyModule_AddObjectRef(module, method->ml_name, function) < 0) {
      return false;
    }
  }
  return true;
}

} // namespace orchestrate::runtime

// Only assembly calls it, which link-time optimisation does not see.
__attribute__((used)) int64_t orchestrate_callback(void* trampoline, const orchestrate::SavedArguments* saved,
                                                   const int64_t* stack) {
  return orchestrate::runtime::callbacks::enter(trampoline, {*saved, stack});
}

extern "C" ORCHESTRATE_EXPORT PyObject* ORCHESTRATE_RUNTIME_INIT() {
  return PyModuleDef_Init(&orchestrate::runtime::definition);
}
