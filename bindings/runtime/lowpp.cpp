#include "lowpp.h"

namespace orchestrate::runtime {

Py_ssize_t callable_offset;

namespace {

PyObject* callable_type;

/// Stores a new attribute and returns it, or the one that another thread stored first.
PyObject* publish(const Module& module, const char* name, PyObject* made) {
  const Ref owner(made);
  return made ? PyObject_CallMethod(PyModule_GetDict(module.object), "setdefault", "sO", name, made) : nullptr;
}

PyObject* make_function(Module& module, uint32_t index) {
  const tables::Function& function = module.table.functions[index];
  const Ref self(PyObject_CallFunction(callable_type, "s", "function"));
  const Ref module_name(self ? PyModule_GetNameObject(module.object) : nullptr);
  if (!module_name) {
    return nullptr;
  }
  Callable& callable = callable_of(self);
  callable = {&module, &function, module.table.parameters + function.first_parameter, index, {}, {}};
  callable.method = {module.text(function.name), choose_entry(callable), METH_FASTCALL | METH_KEYWORDS,
                     module.text(function.doc)};
  return publish(module, callable.method.ml_name, PyCFunction_NewEx(&callable.method, self, module_name));
}

PyObject* exported_names(const Module& module) {
  Ref names(PyList_New(module.table.export_count));
  for (uint32_t i = 0; names && i < module.table.export_count; ++i) {
    PyObject* const name = PyUnicode_FromString(module.text(module.table.exports[i].name));
    if (!name || PyList_SetItem(names, i, name) < 0) {
      return nullptr;
    }
  }
  return names.release();
}

PyObject* get_attribute(PyObject* self, PyObject* name) {
  auto& module = bound_state<Module>(self);
  const char* const wanted = PyUnicode_AsUTF8AndSize(name, nullptr);
  if (!wanted) {
    return nullptr;
  }
  if (strcmp(wanted, "__all__") == 0) {
    return exported_names(module);
  }
  for (uint32_t low = 0, high = module.table.export_count; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    const tables::Export& entry = module.table.exports[middle];
    const int order = strcmp(wanted, module.text(entry.name));
    if (order == 0) {
      const uint32_t functions = module.table.function_count;
      return publish(module, wanted,
                     entry.index < functions
                         ? make_function(module, entry.index)
                         : Py_XNewRef(module.definition(static_cast<int32_t>(entry.index - functions))));
    }
    low = order > 0 ? middle + 1 : low;
    high = order < 0 ? middle : high;
  }
  return PyErr_Format(PyExc_AttributeError, "module '%s' has no attribute %R", PyModule_GetName(module.object), name);
}

PyObject* list_attributes(PyObject* self, PyObject* /*unused*/) {
  const auto& module = bound_state<Module>(self);
  const Ref exported(exported_names(module));
  const Ref present(exported ? PyDict_Keys(PyModule_GetDict(module.object)) : nullptr);
  const Ref both(present ? PySequence_Concat(exported, present) : nullptr);
  const Ref unique(both ? PySet_New(both) : nullptr);
  return unique ? PySequence_List(unique) : nullptr;
}

PyMethodDef lazy_attributes[] = {
    {"__getattr__", get_attribute, METH_O, nullptr},
    {"__dir__", list_attributes, METH_NOARGS, nullptr},
    {nullptr, nullptr, 0, nullptr},
};

/// Takes over `made`, and returns what the cache holds afterwards.
PyObject* remember(PyObject*& cache, PyObject* made) {
  PyObject* earlier = nullptr;
  if (made && !__atomic_compare_exchange_n(&cache, &earlier, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    Py_DECREF(made);
    return earlier;
  }
  return made;
}

} // namespace

PyObject* Module::definition(int32_t index) {
  if (PyObject* const known = __atomic_load_n(&made[index].object, __ATOMIC_ACQUIRE)) {
    return known;
  }
  const tables::Definition& entry = table.definitions[index];
  return remember(made[index].object,
                  call_helper("_definitions", "define", "(OssN)", object, text(entry.name), text(entry.source),
                              PyCapsule_New(&made[index].layout, nullptr, nullptr)));
}

PyObject* Module::members(int32_t index) {
  if (PyObject* const known = __atomic_load_n(&made[index].members, __ATOMIC_ACQUIRE)) {
    return known;
  }
  PyObject* const type = definition(index);
  return type ? remember(made[index].members, PyObject_GetAttrString(type, "_from_c")) : nullptr;
}

PyObject* Module::new_structs(int32_t type, Py_ssize_t length) {
  PyObject* const type_object = definition(type);
  return type_object ? new_block(type_object, made[type].layout, length) : nullptr;
}

PyObject* Module::to_python(const void* memory, Scalar scalar, int32_t type) {
  if (type < 0) {
    return from_scalar(memory, scalar);
  }
  if (scalar != Scalar::record) {
    PyObject* const forms = members(type);
    return forms ? from_scalar(memory, scalar, forms) : nullptr;
  }
  PyObject* const copy = new_structs(type, 1);
  if (copy) {
    memcpy(as_block(copy)->data, memory, made[type].layout.size);
  }
  return copy;
}

bool Module::check_status(const tables::Function& function, const void* result) {
  if (!(function.flags & tables::function_flag::checks_status)) {
    return true;
  }
  const int64_t status = load_integer(static_cast<const char*>(result) + table.status_offset, table.status_scalar);
  const auto is_listed = [&](uint32_t first, uint32_t count) {
    for (uint32_t i = first; i < first + count; ++i) {
      if (table.statuses[i] == status) {
        return true;
      }
    }
    return false;
  };
  if (is_listed(0, table.success_count) || is_listed(function.first_allowed, function.allowed_count)) {
    return true;
  }
  PyObject* const type = definition(table.exception);
  if (const Ref error(type ? PyObject_CallFunction(type, "L", static_cast<long long>(status)) : nullptr); error) {
    PyErr_SetObject(type, error);
  }
  return false;
}

bool make_callable_type() {
  auto* const base = reinterpret_cast<PyObject*>(&PyModule_Type);
  if (const Ref size(callable_type ? nullptr : PyObject_GetAttrString(base, "__basicsize__")); size) {
    callable_offset = PyLong_AsSsize_t(size);
    PyType_Slot slots[] = {{0, nullptr}};
    PyType_Spec spec = {"utils._Callable", static_cast<int>(callable_offset + sizeof(Callable)), 0, Py_TPFLAGS_DEFAULT,
                        slots};
    callable_type = PyType_FromSpecWithBases(&spec, base);
  }
  return callable_type != nullptr;
}

bool start_lowpp(PyObject* module, const tables::Lowpp* table, PyObject* loader) {
  Library* const library = library_of(loader, table->function_count);
  if (!library) {
    return false;
  }
  void* const memory = PyMem_Calloc(1, sizeof(Module) + table->definition_count * sizeof(Module::Made));
  if (!memory) {
    return PyErr_NoMemory() != nullptr;
  }
  auto* const made = reinterpret_cast<Module::Made*>(static_cast<Module*>(memory) + 1);
  for (uint32_t i = 0; i < table->definition_count; ++i) {
    const tables::Definition& entry = table->definitions[i];
    made[i].layout = {entry.size, entry.alignment,
                      entry.initializer ? table->initializers[entry.initializer - 1] : nullptr};
  }
  const Module state = {*table, Py_NewRef(module), *library, made};
  memcpy(memory, &state, sizeof state);
  return add_bound_functions(module, lazy_attributes, memory);
}

} // namespace orchestrate::runtime
