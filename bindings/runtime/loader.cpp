// Finds a library's functions on first use, for the loader module and the cy module above it.
// `_locate.py` chooses the library's file.

#include "loader.h"

#include "system.h"

namespace orchestrate::runtime {
namespace {

/// A library's own look-up function, with the signature and the stream flags of cuGetProcAddress.
using ProcAddress = int (*)(const char* name, void** address, int version, uint64_t flags, void* status);
constexpr uint64_t usual_stream_flag = 1;
constexpr uint64_t variant_stream_flag = 2;

const char* text_of(const Library& library, tables::Text offset) { return library.table->strings + offset; }

bool uses_variant(const Library& library) { return __atomic_load_n(&library.use_variant, __ATOMIC_RELAXED); }

const tables::Lookup& lookup_of(const Library& library, const tables::Symbol& symbol) {
  return uses_variant(library) ? symbol.variant : symbol.usual;
}

/// Loads the library, which `_locate.py` does only once, and returns its path.
PyObject* load(Library& library) {
  const Ref loaded(call_helper("_locate", "load", "(s)", text_of(library, library.table->description)));
  void* handle = nullptr;
  PyObject* path = nullptr;
  int use_variant = 0;
  if (!loaded || !PyArg_ParseTuple(loaded, "KOp", &handle, &path, &use_variant)) {
    return nullptr;
  }
  __atomic_store_n(&library.use_variant, use_variant != 0, __ATOMIC_RELAXED);
  __atomic_store_n(&library.handle, handle, __ATOMIC_RELEASE);
  return Py_NewRef(path);
}

inline bool ensure_loaded(Library& library) { return Ref(load(library)) != nullptr; }

/// Null if the function is not found that way, or only with an older signature.
void* ask_library(const Library& library, void* handle, const tables::Symbol& symbol) {
  const tables::Lookup& lookup = lookup_of(library, symbol);
  if (lookup.version == 0) {
    return nullptr;
  }
  const auto ask =
      reinterpret_cast<ProcAddress>(system::find_symbol(handle, text_of(library, library.table->proc_address)));
  if (!ask) {
    return nullptr;
  }
  const auto address_at = [&](int32_t version) {
    void* address = nullptr;
    const uint64_t stream_flag = uses_variant(library) ? variant_stream_flag : usual_stream_flag;
    // A missing function gives success and a null address, so the status says nothing.
    ask(text_of(library, symbol.base_name), &address, version, stream_flag, nullptr);
    return address;
  };
  void* const address = address_at(lookup.version);
  // A driver that is asked for a version beyond its own gives the newest that it has, and reports success.
  // That has an older signature if it is also the answer for the time before this signature.
  if (address && lookup.signature_since != 0 && address == address_at(lookup.signature_since - 1)) {
    return nullptr;
  }
  return address;
}

/// The first of `names`, which are separated by spaces, that the library exports.
void* find_first_symbol(void* handle, const char* names) {
  while (*names) {
    const size_t length = strcspn(names, " ");
    char name[1024];
    PyOS_snprintf(name, sizeof name, "%.*s", static_cast<int>(length), names);
    if (void* const address = system::find_symbol(handle, name)) {
      return address;
    }
    names += length;
    if (*names == ' ') {
      ++names;
    }
  }
  return nullptr;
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
    // The wrapper's code reads these addresses with no check, so each must be stored before its own.
    for (const int32_t* need = wrapper.needs; *need >= 0; ++need) {
      if (!find(library, *need)) {
        address = nullptr;
      }
    }
  } else {
    address = ask_library(library, handle, symbol);
    if (!address) {
      address = find_first_symbol(handle, text_of(library, lookup_of(library, symbol).symbols));
    }
  }
  __atomic_store_n(&library.table->addresses[index], address, __ATOMIC_RELEASE);
  return address;
}

/// This is tables::Forwarding::resolve.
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
  const bool loaded = ensure_loaded(bound_state<Library>(self));
  if (!loaded && !PyErr_ExceptionMatches(library_not_found_error)) {
    return nullptr;
  }
  PyErr_Clear();
  return PyBool_FromLong(loaded);
}

PyObject* library_path(PyObject* self, PyObject* /*unused*/) { return load(bound_state<Library>(self)); }

/// addresses["__" + name] = address
bool add_address(PyObject* addresses, const char* name, void* address) {
  const Ref key(PyUnicode_FromFormat("__%s", name));
  if (!key) {
    return false;
  }
  const Ref value(PyLong_FromVoidPtr(address));
  return value && PyDict_SetItem(addresses, key, value) == 0;
}

PyObject* inspect_all(PyObject* self, PyObject* /*unused*/) {
  auto& library = bound_state<Library>(self);
  if (!ensure_loaded(library)) {
    return nullptr;
  }
  Ref addresses(PyDict_New());
  if (!addresses) {
    return nullptr;
  }
  for (uint32_t i = 0; i < library.table->symbol_count; ++i) {
    const tables::Symbol& symbol = library.table->symbols[i];
    void* const address = find(library, i);
    if (!add_address(addresses, text_of(library, symbol.declared_name), address) ||
        !add_address(addresses, text_of(library, symbol.name), address)) {
      return nullptr;
    }
  }
  return addresses.release();
}

PyObject* inspect_one(PyObject* self, PyObject* name) {
  auto& library = bound_state<Library>(self);
  const char* wanted = PyUnicode_AsUTF8AndSize(name, nullptr);
  if (!wanted || !ensure_loaded(library)) {
    return nullptr;
  }
  if (strncmp(wanted, "__", 2) == 0) {
    wanted += 2;
  }
  for (uint32_t i = 0; i < library.table->symbol_count; ++i) {
    const tables::Symbol& symbol = library.table->symbols[i];
    if (strcmp(wanted, text_of(library, symbol.name)) == 0 ||
        strcmp(wanted, text_of(library, symbol.declared_name)) == 0) {
      return PyLong_FromVoidPtr(find(library, i));
    }
  }
  PyErr_SetObject(PyExc_KeyError, name);
  return nullptr;
}

PyObject* address_of_symbol(PyObject* self, PyObject* name) {
  auto& library = bound_state<Library>(self);
  const char* const symbol = PyUnicode_AsUTF8AndSize(name, nullptr);
  if (!symbol || !ensure_loaded(library)) {
    return nullptr;
  }
  return PyLong_FromVoidPtr(system::find_symbol(__atomic_load_n(&library.handle, __ATOMIC_ACQUIRE), symbol));
}

PyMethodDef loader_functions[] = {
    {"is_available", is_available, METH_NOARGS, "is_available($module, /)\n--\n\nWhether the library can be loaded."},
    {"library_path", library_path, METH_NOARGS,
     "library_path($module, /)\n--\n\nLoad the library and return its file."},
    {"_inspect_function_pointers", inspect_all, METH_NOARGS,
     "_inspect_function_pointers($module, /)\n--\n\nMap '__' and each function's name to its address, or to 0."},
    {"_inspect_function_pointer", inspect_one, METH_O,
     "_inspect_function_pointer($module, name, /)\n--\n\nOne function's address, or 0."},
    {"_address_of", address_of_symbol, METH_O, "_address_of($module, symbol, /)\n--\n\nAny symbol's address, or 0."},
    {nullptr, nullptr, 0, nullptr},
};

/// What a cimport reads: for each function a capsule, whose name is the function's signature.
PyObject* make_capsules(const tables::Cy& table) {
  Ref capsules(PyDict_New());
  for (uint32_t i = 0; capsules && i < table.capsule_count; ++i) {
    const tables::Capsule& row = table.capsules[i];
    char* const code = const_cast<char*>(table.forwarders) + size_t{row.function} * tables::forwarder_size;
    const Ref capsule(PyCapsule_New(code, table.strings + row.signature, nullptr));
    if (!capsule || PyDict_SetItemString(capsules, table.strings + row.name, capsule) < 0) {
      return nullptr;
    }
  }
  return capsules.release();
}

/// A cy module's `__getattr__`. The capsules are made when they are first asked for.
PyObject* get_cy_attribute(PyObject* self, PyObject* name) {
  const auto& table = bound_state<tables::Cy>(self);
  auto* const module = static_cast<PyObject*>(table.module);
  if (PyUnicode_CompareWithASCIIString(name, "__pyx_capi__") != 0) {
    return PyErr_Format(PyExc_AttributeError, "module '%s' has no attribute %R", PyModule_GetName(module), name);
  }
  return PyObject_CallMethod(PyModule_GetDict(module), "setdefault", "ON", name, make_capsules(table));
}

PyMethodDef cy_functions[] = {{"__getattr__", get_cy_attribute, METH_O, nullptr}, {nullptr, nullptr, 0, nullptr}};

PyObject* open_library(PyObject* /*module*/, PyObject* name) {
  return system::open_library(name, system::Opening::load);
}

PyObject* open_loaded_library(PyObject* /*module*/, PyObject* name) {
  return system::open_library(name, system::Opening::only_if_loaded);
}

PyObject* close_library(PyObject* /*module*/, PyObject* handle) {
  void* const pointer = PyLong_AsVoidPtr(handle);
  if (!pointer) {
    return nullptr;
  }
  system::close_library(pointer);
  Py_RETURN_NONE;
}

} // namespace

PyMethodDef dynamic_library_functions[] = {
    {"_open", open_library, METH_O, nullptr},
    {"_open_loaded", open_loaded_library, METH_O, nullptr},
    {"_close", close_library, METH_O, nullptr},
    {nullptr, nullptr, 0, nullptr},
};

void* resolve_slowly(Library& library, uint32_t index) {
  if (void* const address = find(library, index)) {
    return address;
  }
  const Ref path(load(library));
  if (!path) {
    return nullptr;
  }
  void* const address = find(library, index);
  if (!address) {
    const tables::Symbol& symbol = library.table->symbols[index];
    PyErr_Format(function_not_found_error,
                 "function %s is not in %U (looked for: %s); it may need a newer version of the library",
                 text_of(library, symbol.name), static_cast<PyObject*>(path),
                 text_of(library, lookup_of(library, symbol).symbols));
  }
  return address;
}

Library* library_of(PyObject* loader, uint32_t function_count) {
  auto* const library = static_cast<Library*>(capsule_attribute(loader, "_library"));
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
    PyErr_NoMemory();
    return false;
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
  table->module = Py_NewRef(module);
  table->forwarding->addresses = library->table->addresses;
  table->forwarding->resolve = resolve_from_any_thread;
  table->forwarding->table = table;

  return add_bound_functions(module, cy_functions, table);
}

} // namespace orchestrate::runtime
