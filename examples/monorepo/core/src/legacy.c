#include <Python.h>

#include <driver_types.h>

static int execute(PyObject* module) {
  return PyModule_AddIntConstant(module, "CLOCK_RATE_OFFSET", offsetof(struct cudaDeviceProp, clockRate));
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "legacy", .m_slots = slots};

PyMODINIT_FUNC PyInit_legacy(void) { return PyModuleDef_Init(&definition); }
