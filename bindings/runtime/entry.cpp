// Linked into every generated module: hands the module's table to the shared runtime.

#include "api.h"

namespace orchestrate::runtime {
namespace {

const tables::Loader* loader_table;
tables::Cy* cy_table;
const tables::Lowpp* lowpp_table;

const Api* find_api(PyObject* module, const char* utils_name, int cuda_major) {
  const Ref utils(import_relative(module, utils_name));
  const Ref capsule(utils ? PyObject_GetAttrString(utils, "_api") : nullptr);
  const auto* api = static_cast<const Api*>(capsule ? PyCapsule_GetPointer(capsule, api_capsule_name) : nullptr);
  if (api && api->cuda_major != cuda_major) {
    PyErr_Format(PyExc_ImportError,
                 "%s was built for CUDA %d, but the package around it for CUDA %d; rebuild or reinstall the package",
                 PyModule_GetName(module), cuda_major, api->cuda_major);
    return nullptr;
  }
  return api && PyModule_AddIntConstant(module, "__cuda_major__", cuda_major) == 0 ? api : nullptr;
}

PyObject* import_loader(PyObject* module, const char* library) {
  char name[256];
  PyOS_snprintf(name, sizeof name, "_internal.%s", library);
  return import_relative(module, name);
}

int execute(PyObject* module) {
  if (loader_table) {
    const Api* api = find_api(module, "utils", loader_table->cuda_major);
    return api && api->start_loader(module, loader_table) ? 0 : -1;
  }
  const Api* api = find_api(module, "_internal.utils", cy_table ? cy_table->cuda_major : lowpp_table->cuda_major);
  const Ref loader(api ? import_loader(module, cy_table ? cy_table->library : lowpp_table->library) : nullptr);
  return loader && (cy_table ? api->start_cy(module, cy_table, loader) : api->start_lowpp(module, lowpp_table, loader))
             ? 0
             : -1;
}

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "orchestrate", nullptr, 0,      nullptr,
                          module_slots<execute>, nullptr,       nullptr, nullptr};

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
