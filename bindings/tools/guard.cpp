// The init function of every hand-written module. It records the module's CUDA major, and starts
// the module only inside a package of the same one, and beside frameworks that it can run with.

#include <Python.h>
#include <orchestrate/linkage.h>

ORCHESTRATE_MARK_MAJOR(ORCHESTRATE_CUDA_MAJOR);

// The module's own init function. The build renames it, and defines ORCHESTRATE_INIT as its old name.
extern "C" PyObject* orchestrate_module_init();

// The module may be built for any ABI. Functions such as Py_DecRef, unlike the macros, are the same in all.

#ifdef ORCHESTRATE_PACKAGE
static bool check_package_major() {
  PyObject* const build = PyImport_ImportModule(ORCHESTRATE_EXPANDED(ORCHESTRATE_PACKAGE) "._internal._build");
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
                 ORCHESTRATE_EXPANDED(ORCHESTRATE_MODULE), ORCHESTRATE_CUDA_MAJOR, major);
  }
  Py_DecRef(major);
  return matches;
}
#endif

#ifdef ORCHESTRATE_IMPORT_CHECK
// That file holds Python source as a string literal.
static const char import_check[] =
#include ORCHESTRATE_IMPORT_CHECK
    ;

static bool check_frameworks() {
  PyObject* const builtins = PyImport_ImportModule("builtins");
  PyObject* const result = builtins ? PyObject_CallMethod(builtins, "exec", "s{}", import_check) : nullptr;
  Py_DecRef(result);
  Py_DecRef(builtins);
  return result != nullptr;
}
#endif

#ifdef ORCHESTRATE_INIT_IS_OPTIONAL
// For sources that only register themselves with a framework. The linker prefers theirs, if they have one.
extern "C" __attribute__((weak)) PyObject* orchestrate_module_init() {
  static PyModuleDef_Slot slots[] = {
#ifdef Py_GIL_DISABLED
      {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
      {0, nullptr}};
  static PyModuleDef definition = {
      PyModuleDef_HEAD_INIT, ORCHESTRATE_EXPANDED(ORCHESTRATE_MODULE), nullptr, 0, nullptr, slots};
  return PyModuleDef_Init(&definition);
}
#endif

extern "C" ORCHESTRATE_EXPORT PyObject* ORCHESTRATE_INIT() {
#ifdef ORCHESTRATE_PACKAGE
  if (!check_package_major()) {
    return nullptr;
  }
#endif
#ifdef ORCHESTRATE_IMPORT_CHECK
  if (!check_frameworks()) {
    return nullptr;
  }
#endif
  return orchestrate_module_init();
}
