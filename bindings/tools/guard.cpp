// The init function of every hand-written module. It records the module's CUDA major, and starts
// the module only inside a package of the same one.

#include <Python.h>

#define QUOTE(text) #text
#define EXPANDED(text) QUOTE(text)

// For `orchestrate verify`.
__asm__(".ident \"orchestrate-cuda-major=" EXPANDED(ORCHESTRATE_CUDA_MAJOR) "\"");

// The module's own init function. The build renames it, and defines ORCHESTRATE_INIT as its old name.
extern "C" PyObject* orchestrate_module_init();

// The module may be built for any ABI. Functions such as Py_DecRef, unlike the macros, are the same in all.
static bool check_package_major() {
  PyObject* const build = PyImport_ImportModule(EXPANDED(ORCHESTRATE_PACKAGE) "._internal._build");
  if (!build) {
    return false;
  }
  PyObject* const major = PyObject_GetAttrString(build, "CUDA_MAJOR");
  Py_DecRef(build);
  if (!major) {
    return false;
  }
  const bool matches = PyLong_AsLong(major) == ORCHESTRATE_CUDA_MAJOR;
  if (!matches) {
    PyErr_Format(PyExc_ImportError,
                 "%s was built for CUDA %d, but the package around it for CUDA %S; rebuild or reinstall the package",
                 EXPANDED(ORCHESTRATE_MODULE), ORCHESTRATE_CUDA_MAJOR, major);
  }
  Py_DecRef(major);
  return matches;
}

extern "C" __attribute__((visibility("default"))) PyObject* ORCHESTRATE_INIT() {
  if (!check_package_major()) {
    return nullptr;
  }
  return orchestrate_module_init();
}
