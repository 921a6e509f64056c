#include "loader.h"

#include <dlfcn.h>
#include <link.h>

namespace orchestrate::runtime {
namespace {

using ProcAddress = int (*)(const char* name, void** address, int version, uint64_t flags, void* status);
constexpr uint64_t usual_stream_flag = 1;
constexpr uint64_t variant_stream_flag = 2;

/// Returns (handle, path, use_variant), which `_locate.py` works out once.
PyObject* load(Library& library) {
  Ref loaded(call_helper("_locate", "load", "(s)", library.table->strings + library.table->description));
  void* handle = nullptr;
  PyObject* path = nullptr;
  int use_variant = 0;
  if (!loaded || !PyArg_ParseTuple(loaded, "KOp", &handle, &path, &use_variant)) {
    return nullptr;
  }
  __atomic_store_n(&library.use_variant, use_variant != 0, __ATOMIC_RELAXED);
  __atomic_store_n(&library.handle, handle, __ATOMIC_RELEASE);
  return loaded.release();
}

const tables::Lookup& lookup_of(const Library& library, const tables::Symbol& symbol) {
  return __atomic_load_n(&library.use_variant, __ATOMIC_RELAXED) ? symbol.variant : symbol.usual;
}

void* find_exported(const Library& library, void* handle, const tables::Symbol& symbol) {
  const char* const strings = library.table->strings;
  const tables::Lookup& lookup = lookup_of(library, symbol);
  void* address = nullptr;
  if (void* const ask = lookup.version ? dlsym(handle, strings + library.table->proc_address) : nullptr) {
    // A missing function gives success and a null address, so the status says nothing.
    reinterpret_cast<ProcAddress>(ask)(strings + symbol.base_name, &address, lookup.version,
                                       &lookup == &symbol.variant ? variant_stream_flag : usual_stream_flag, nullptr);
  }
  for (const char* names = strings + lookup.symbols; !address && *names;) {
    const size_t length = strcspn(names, " ");
    char name[1024];
    snprintf(name, sizeof name, "%.*s", static_cast<int>(length), names);
    address = dlsym(handle, name);
    names += names[length] ? length + 1 : length;
  }
  return address;
}

/// Needs no GIL and raises nothing. Null if the library is not loaded yet, or lacks the function.
void* find(const Library& library, uint32_t index) {
  void* address = __atomic_load_n(&library.table->addresses[index], __ATOMIC_ACQUIRE);
  void* const handle = __atomic_load_n(&library.handle, __ATOMIC_ACQUIRE);
  if (address || !handle) {
    return address;
  }
  const tables::Symbol& symbol = library.table->symbols[index];
  if (symbol.wrapper) {
    const tables::Wrapper& wrapper = library.table->wrappers[symbol.wrapper - 1];
    address = wrapper.address;
    for (const int32_t* need = wrapper.needs; *need >= 0; ++need) {
      address = find(library, *need) ? address : nullptr;
    }
  } else {
    address = find_exported(library, handle, symbol);
  }
  __atomic_store_n(&library.table->addresses[index], address, __ATOMIC_RELEASE);
  return address;
}

void* resolve_from_any_thread(const tables::Cy* table, uint32_t index) {
  auto& library = *static_cast<Library*>(table->loaded_library);
  void* address = find(library, index);
  if (!address) {
    const PyGILState_STATE gil = PyGILState_Ensure();
    address = resolve_slowly(library, index);
    PyGILState_Release(gil);
  }
  return address ? address : table->failures[table->functions[index].failure];
}

PyObject* is_available(PyObject* self, PyObject* /*unused*/) {
  const Ref loaded(load(bound_state<Library>(self)));
  if (!loaded && !PyErr_ExceptionMatches(library_not_found_error)) {
    return nullptr;
  }
  PyErr_Clear();
  return PyBool_FromLong(loaded != nullptr);
}

PyObject* library_path(PyObject* self, PyObject* /*unused*/) {
  const Ref loaded(load(bound_state<Library>(self)));
  return loaded ? PySequence_GetItem(loaded, 1) : nullptr;
}

PyObject* inspect_all(PyObject* self, PyObject* /*unused*/) {
  auto& library = bound_state<Library>(self);
  const Ref loaded(load(library));
  Ref addresses(loaded ? PyDict_New() : nullptr);
  for (uint32_t i = 0; addresses && i < 2 * library.table->symbol_count; ++i) {
    const tables::Symbol& symbol = library.table->symbols[i / 2];
    const Ref key(PyUnicode_FromFormat("__%s", library.table->strings + (i % 2 ? symbol.name : symbol.declared_name)));
    const Ref address(key ? PyLong_FromVoidPtr(find(library, i / 2)) : nullptr);
    if (!address || PyDict_SetItem(addresses, key, address) < 0) {
      return nullptr;
    }
  }
  return addresses.release();
}

PyObject* inspect_one(PyObject* self, PyObject* name) {
  auto& library = bound_state<Library>(self);
  const char* wanted = PyUnicode_AsUTF8AndSize(name, nullptr);
  const Ref loaded(wanted ? load(library) : nullptr);
  if (!loaded) {
    return nullptr;
  }
  wanted += strncmp(wanted, "__", 2) == 0 ? 2 : 0;
  for (uint32_t i = 0; i < library.table->symbol_count; ++i) {
    const tables::Symbol& symbol = library.table->symbols[i];
    if (strcmp(wanted, library.table->strings + symbol.name) == 0 ||
        strcmp(wanted, library.table->strings + symbol.declared_name) == 0) {
      return PyLong_FromVoidPtr(find(library, i));
    }
  }
  PyErr_SetObject(PyExc_KeyError, name);
  return nullptr;
}

PyMethodDef loader_functions[] = {
    {"is_available", is_available, METH_NOARGS, "is_available($module, /)\n--\n\nWhether the library can be loaded."},
    {"library_path", library_path, METH_NOARGS,
     "library_path($module, /)\n--\n\nLoad the library and return its file."},
    {"_inspect_function_pointers", inspect_all, METH_NOARGS,
     "_inspect_function_pointers($module, /)\n--\n\nMap '__' and each function's name to its address, or to 0."},
    {"_inspect_function_pointer", inspect_one, METH_O,
     "_inspect_function_pointer($module, name, /)\n--\n\nOne function's address, or 0."},
    {nullptr, nullptr, 0, nullptr},
};

/// _open(file, only_if_loaded) -> (handle, path), or OSError.
PyObject* open_library(PyObject* /*module*/, PyObject* arguments) {
  PyObject* encoded = nullptr;
  int only_if_loaded = 0;
  if (!PyArg_ParseTuple(arguments, "O&p", PyUnicode_FSConverter, &encoded, &only_if_loaded)) {
    return nullptr;
  }
  const Ref owner(encoded);
  const char* const file = PyBytes_AsString(encoded);
  PyThreadState* const thread = PyEval_SaveThread();
  // Local, so that the other CUDA major can live in the same process.
  void* const handle = dlopen(file, RTLD_NOW | RTLD_LOCAL | (only_if_loaded ? RTLD_NOLOAD : 0));
  PyEval_RestoreThread(thread);
  link_map* map = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
    const char* const reason = dlerror();
    return PyErr_Format(PyExc_OSError, "%s", reason ? reason : "not loaded");
  }
  return Py_BuildValue("NN", PyLong_FromVoidPtr(handle), PyUnicode_DecodeFSDefault(map->l_name));
}

PyObject* close_library(PyObject* /*module*/, PyObject* handle) {
  void* const pointer = PyLong_AsVoidPtr(handle);
  return pointer ? PyLong_FromLong(dlclose(pointer)) : nullptr;
}

} // namespace

PyMethodDef dynamic_library_functions[] = {
    {"_open", open_library, METH_VARARGS, nullptr},
    {"_close", close_library, METH_O, nullptr},
    {nullptr, nullptr, 0, nullptr},
};

void* resolve_slowly(Library& library, uint32_t index) {
  if (void* const address = find(library, index)) {
    return address;
  }
  const Ref loaded(load(library));
  void* const address = loaded ? find(library, index) : nullptr;
  if (loaded && !address) {
    const tables::Symbol& symbol = library.table->symbols[index];
    PyErr_Format(function_not_found_error,
                 "function %s is not in %U (looked for: %s); it may need a newer version of the library",
                 library.table->strings + symbol.name, PyTuple_GetItem(loaded, 1),
                 library.table->strings + lookup_of(library, symbol).symbols);
  }
  return address;
}

Library* library_of(PyObject* loader, uint32_t function_count) {
  const Ref capsule(PyObject_GetAttrString(loader, "_library"));
  auto* const library = static_cast<Library*>(capsule ? PyCapsule_GetPointer(capsule, nullptr) : nullptr);
  if (library && library->table->symbol_count != function_count) {
    PyErr_Format(PyExc_ImportError, "the modules of %s come from different builds; rebuild or reinstall the package",
                 library->table->library);
    return nullptr;
  }
  return library;
}

bool start_loader(PyObject* module, const tables::Loader* table) {
  auto* const library = static_cast<Library*>(PyMem_Calloc(1, sizeof(Library)));
  if (!library) {
    return PyErr_NoMemory() != nullptr;
  }
  library->table = table;
  const Ref capsule(PyCapsule_New(library, nullptr, nullptr));
  return capsule && PyModule_AddObjectRef(module, "_library", capsule) == 0 &&
         add_bound_functions(module, loader_functions, library);
}

bool start_cy(PyObject* module, tables::Cy* table, PyObject* loader) {
  Library* const library = library_of(loader, table->function_count);
  if (!library) {
    return false;
  }
  table->loaded_library = library;
  *table->forwarding = {library->table->addresses, resolve_from_any_thread, table};
  const Ref exported(PyDict_New());
  for (uint32_t i = 0; exported && i < table->function_count; ++i) {
    const tables::CyFunction& function = table->functions[i];
    char* const code = const_cast<char*>(table->forwarders) + size_t{i} * tables::forwarder_size;
    const Ref capsule(PyCapsule_New(code, table->strings + function.signature, nullptr));
    if (!capsule || PyDict_SetItemString(exported, table->strings + function.name, capsule) < 0) {
      return false;
    }
  }
  return exported && PyModule_AddObjectRef(module, "__pyx_capi__", exported) == 0;
}

} // namespace orchestrate::runtime
