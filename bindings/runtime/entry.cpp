// Linked into every generated module: hands the module's table to the shared runtime.

#include "api.h"

namespace orchestrate::runtime {
namespace {

// Each module has a copy of this file, and sets one of these.
const tables::Loader* loader_table;
tables::Cy* cy_table;
const tables::Lowpp* lowpp_table;

/// Imports the runtime, checks that it was built for the module's major, and marks the module with it.
const Api* join_runtime(PyObject* module, const char* utils_name, int cuda_major) {
  const Ref utils(import_relative(module, utils_name));
  if (!utils) {
    return nullptr;
  }
  const Ref capsule(PyObject_GetAttrString(utils, "_api"));
  if (!capsule) {
    return nullptr;
  }
  const auto* api = static_cast<const Api*>(PyCapsule_GetPointer(capsule, api_capsule_name));
  if (!api) {
    return nullptr;
  }
  if (api->cuda_major != cuda_major) {
    PyErr_Format(PyExc_ImportError,
                 "%s was built for CUDA %d, but the package around it for CUDA %d; rebuild or reinstall the package",
                 PyModule_GetName(module), cuda_major, api->cuda_major);
    return nullptr;
  }
  if (PyModule_AddIntConstant(module, "__cuda_major__", cuda_major) < 0) {
    return nullptr;
  }
  return api;
}

PyObject* import_loader(PyObject* module, const char* library) {
  char name[256];
  PyOS_snprintf(name, sizeof name, "_internal.%s", library);
  return import_relative(module, name);
}

/// A loader module is in `_internal`, beside the runtime. The other two are one level up.
bool start_loader(PyObject* module) {
  const Api* const api = join_runtime(module, ORCHESTRATE_RUNTIME, loader_table->cuda_major);
  return api && api->start_loader(module, loader_table);
}

bool start_cy(PyObject* module) {
  const Api* const api = join_runtime(module, "_internal." ORCHESTRATE_RUNTIME, cy_table->cuda_major);
  if (!api) {
    return false;
  }
  const Ref loader(import_loader(module, cy_table->library));
  return loader && api->start_cy(module, cy_table, loader);
}

bool start_lowpp(PyObject* module) {
  const Api* const api = join_runtime(module, "_internal." ORCHESTRATE_RUNTIME, lowpp_table->cuda_major);
  if (!api) {
    return false;
  }
  const Ref loader(import_loader(module, lowpp_table->library));
  return loader && api->start_lowpp(module, lowpp_table, loader);
}

int execute(PyObject* module) {
  bool started = false;
  if (loader_table) {
    started = start_loader(module);
  } else if (cy_table) {
    started = start_cy(module);
  } else {
    started = start_lowpp(module);
  }
  return started ? 0 : -1;
}

// The import system gives the module its real name.
PyModuleDef definition = module_definition("orchestrate", nullptr, module_slots<execute>);

} // namespace
} // namespace orchestrate::runtime

namespace orchestrate::tables {

void* define_module(const Loader* table) {
  runtime::loader_table = table;
  return PyModuleDef_Init(&runtime::definition);
}

void* define_module(Cy* table) {
  runtime::cy_table = table;
  return PyModuleDef_Init(&runtime::definition);
}

void* define_module(const Lowpp* table) {
  runtime::lowpp_table = table;
  return PyModuleDef_Init(&runtime::definition);
}

} // namespace orchestrate::tables
