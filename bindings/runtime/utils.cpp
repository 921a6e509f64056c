// The module `_internal.utils`.

#include "block.h"
#include "loader.h"
#include "lowpp.h"
#include "memory.h"

namespace orchestrate::runtime {

PyObject* function_not_found_error;
PyObject* library_not_found_error;

namespace {

PyObject* utils_module;
Api api = {ORCHESTRATE_CUDA_MAJOR, start_loader, start_cy, start_lowpp};

bool add_error(PyObject* module, const char* name, const char* doc, PyObject*& error) {
  char qualified[512];
  PyOS_snprintf(qualified, sizeof qualified, "%s.%s", PyModule_GetName(module), name);
  error = error ? error : PyErr_NewExceptionWithDoc(qualified, doc, PyExc_RuntimeError, nullptr);
  return error && PyModule_AddObjectRef(module, name, error) == 0;
}

bool matches_package(PyObject* module) {
  const Ref build(import_relative(module, "_build"));
  const Ref major(build ? PyObject_GetAttrString(build, "CUDA_MAJOR") : nullptr);
  if (major && PyLong_AsLong(major) != api.cuda_major) {
    PyErr_Format(PyExc_ImportError,
                 "%s was built for CUDA %d, but the package around it for CUDA %S; rebuild or reinstall the package",
                 PyModule_GetName(module), api.cuda_major, static_cast<PyObject*>(major));
  }
  return !PyErr_Occurred();
}

int execute(PyObject* module) {
  utils_module = Py_NewRef(module);
  const Ref capsule(PyCapsule_New(&api, api_capsule_name, nullptr));
  const bool done =
      capsule && matches_package(module) && PyModule_AddObjectRef(module, "_api", capsule) == 0 &&
      PyModule_AddIntConstant(module, "__cuda_major__", api.cuda_major) == 0 &&
      add_error(module, "FunctionNotFoundError", "The library that was loaded lacks this function.",
                function_not_found_error) &&
      add_error(module, "LibraryNotFoundError", "The library could not be found or loaded.", library_not_found_error) &&
      add_block_type(module) && add_field_type(module) && make_callable_type() &&
      PyModule_AddFunctions(module, memory_functions) == 0 &&
      PyModule_AddFunctions(module, dynamic_library_functions) == 0;
  return done ? 0 : -1;
}

PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                          "utils",
                          "The runtime that the generated modules share.",
                          0,
                          nullptr,
                          module_slots<execute>,
                          nullptr,
                          nullptr,
                          nullptr};

} // namespace

PyObject* call_helper(const char* module, const char* function, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const Ref arguments(Py_VaBuildValue(format, values));
  va_end(values);
  const Ref helpers(arguments ? import_relative(utils_module, module) : nullptr);
  const Ref callable(helpers ? PyObject_GetAttrString(helpers, function) : nullptr);
  return callable ? PyObject_Call(callable, arguments, nullptr) : nullptr;
}

bool raise_expected(const char* what, PyObject* object) {
  PyErr_Clear();
  if (const Ref name(PyType_GetName(Py_TYPE(object))); name) {
    PyErr_Format(PyExc_TypeError, "expected %s, not %U", what, static_cast<PyObject*>(name));
  }
  return false;
}

bool add_bound_functions(PyObject* module, PyMethodDef* methods, void* state) {
  const Ref self(PyCapsule_New(state, nullptr, nullptr));
  const Ref name(self ? PyModule_GetNameObject(module) : nullptr);
  for (; name && methods->ml_name; ++methods) {
    const Ref function(PyCFunction_NewEx(methods, self, name));
    if (!function || PyModule_AddObjectRef(module, methods->ml_name, function) < 0) {
      return false;
    }
  }
  return name != nullptr;
}

} // namespace orchestrate::runtime

extern "C" __attribute__((visibility("default"))) PyObject* PyInit_utils() {
  return PyModuleDef_Init(&orchestrate::runtime::definition);
}
