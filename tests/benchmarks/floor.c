// The floor: calls written by hand against CPython's full API, with positional arguments and no check
// that can be left out. `use(address)` says which C function they call.

#include <Python.h>

static void* target;

static PyObject* use(PyObject* Py_UNUSED(module), PyObject* address) {
  target = PyLong_AsVoidPtr(address);
  Py_RETURN_NONE;
}

static PyObject* pair(int status, int first, int second) {
  PyObject* const both = status == 0 ? PyTuple_New(2) : PyErr_Format(PyExc_RuntimeError, "status %d", status);
  if (both) {
    PyTuple_SET_ITEM(both, 0, PyLong_FromLong(first));
    PyTuple_SET_ITEM(both, 1, PyLong_FromLong(second));
  }
  return both;
}

static PyObject* version_keeping_gil(PyObject* Py_UNUSED(module), PyObject* const* Py_UNUSED(arguments),
                                     Py_ssize_t Py_UNUSED(count)) {
  int major = 0;
  int minor = 0;
  const int status = ((int (*)(int*, int*))target)(&major, &minor);
  return pair(status, major, minor);
}

static PyObject* version(PyObject* Py_UNUSED(module), PyObject* const* Py_UNUSED(arguments),
                         Py_ssize_t Py_UNUSED(count)) {
  int major = 0;
  int minor = 0;
  PyThreadState* const thread = PyEval_SaveThread();
  const int status = ((int (*)(int*, int*))target)(&major, &minor);
  PyEval_RestoreThread(thread);
  return pair(status, major, minor);
}

// Takes cuLaunchKernel's arguments, and knows that the kernel's are two addresses, an int and a float.
static PyObject* launch(PyObject* Py_UNUSED(module), PyObject* const* arguments, Py_ssize_t Py_UNUSED(count)) {
  typedef int (*Launch)(void*, int, int, int, int, int, int, int, void*, void**, void**);
  void* const kernel = PyLong_AsVoidPtr(arguments[0]);
  int sizes[7];
  for (int i = 0; i < 7; ++i) {
    sizes[i] = (int)PyLong_AsLong(arguments[1 + i]);
  }
  void* const stream = PyLong_AsVoidPtr(arguments[8]);
  void* first = PyLong_AsVoidPtr(PyTuple_GET_ITEM(arguments[9], 0));
  void* second = PyLong_AsVoidPtr(PyTuple_GET_ITEM(arguments[9], 1));
  int length = (int)PyLong_AsLong(PyTuple_GET_ITEM(arguments[9], 2));
  float factor = (float)PyFloat_AS_DOUBLE(PyTuple_GET_ITEM(arguments[9], 3));
  void* values[] = {&first, &second, &length, &factor};
  PyThreadState* const thread = PyEval_SaveThread();
  const int status = ((Launch)target)(kernel, sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], sizes[6],
                                      stream, values, NULL);
  PyEval_RestoreThread(thread);
  return status == 0 ? Py_NewRef(Py_None) : PyErr_Format(PyExc_RuntimeError, "status %d", status);
}

#define FAST(function) {#function, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL}

static PyMethodDef methods[] = {
    {"use", use, METH_O, NULL}, FAST(version), FAST(version_keeping_gil), FAST(launch), {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "floor", .m_methods = methods};

PyMODINIT_FUNC PyInit_floor(void) { return PyModuleDef_Init(&definition); }
