// The init function of every hand-written module. It records the module's CUDA major, and starts
// the module only inside a package of the same one.

#include <Python.h>

#define QUOTE(text) #text
#define EXPANDED(text) QUOTE(text)

// For `orchestrate verify`.
__asm__(".ident \"orchestrate-cuda-major=" EXPANDED(ORCHESTRATE_CUDA_MAJOR) "\"");

extern "C" PyObject* orchestrate_module_init();

extern "C" __attribute__((visibility("default"))) PyObject* ORCHESTRATE_INIT() {
  PyObject* const build = PyImport_ImportModule(EXPANDED(ORCHESTRATE_PACKAGE) "._internal._build");
  PyObject* const major = build ? PyObject_GetAttrString(build, "CUDA_MAJOR") : nullptr;
  if (major && PyLong_AsLong(major) != ORCHESTRATE_CUDA_MAJOR) {
    PyErr_Format(
        PyExc_ImportError,
        EXPANDED(ORCHESTRATE_MODULE) " was built for CUDA " EXPANDED(
            ORCHESTRATE_CUDA_MAJOR) ", but the package around it for CUDA %S; rebuild or reinstall the package",
        major);
  }
  // The functions, unlike the macros, are the same in every ABI.
  Py_DecRef(major);
  Py_DecRef(build);
  return PyErr_Occurred() ? nullptr : orchestrate_module_init();
}
