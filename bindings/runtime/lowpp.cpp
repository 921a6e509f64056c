// A lowpp module's attributes, made on first use, and the results that need its classes.

#include "lowpp.h"

namespace orchestrate::runtime {

Py_ssize_t callable_offset;

namespace {

PyObject* callable_type;

/// Takes over `made`, which may be null after a failure. Stores it as an attribute and returns it, or
/// the one that another thread stored first.
PyObject* publish(const Module& module, PyObject* name, PyObject* made) {
  if (!made) {
    return nullptr;
  }
  const Ref owner(made);
  return PyObject_CallMethodObjArgs(PyModule_GetDict(module.object), names.setdefault, name, made, nullptr);
}

PyObject* make_function(Module& module, uint32_t index) {
  const Ref self(PyObject_CallFunctionObjArgs(callable_type, names.function, nullptr));
  if (!self) {
    return nullptr;
  }
  const Ref module_name(PyModule_GetNameObject(module.object));
  if (!module_name) {
    return nullptr;
  }
  const tables::Function& function = module.table->functions[index];
  Callable& callable = callable_of(self); // zeroed, like any new object
  callable.module = &module;
  callable.function = &function;
  callable.parameters = module.table->parameters + function.first_parameter;
  callable.index = index;
  callable.method.ml_name = module.text(function.name);
  callable.method.ml_meth = choose_entry(callable);
  callable.method.ml_flags = METH_FASTCALL | METH_KEYWORDS;
  callable.method.ml_doc = module.text(function.doc);
  return PyCFunction_NewEx(&callable.method, self, module_name);
}

PyObject* exported_names(const Module& module) {
  Ref listed(PyList_New(module.table->export_count));
  if (!listed) {
    return nullptr;
  }
  for (uint32_t i = 0; i < module.table->export_count; ++i) {
    PyObject* const name = PyUnicode_FromString(module.text(module.table->exports[i].name));
    if (!name || PyList_SetItem(listed, i, name) < 0) {
      return nullptr;
    }
  }
  return listed.release();
}

/// Null, with no exception, if the module has no such name.
const tables::Export* find_export(const Module& module, const char* name) {
  uint32_t low = 0;
  uint32_t high = module.table->export_count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    const tables::Export& entry = module.table->exports[middle];
    const int order = strcmp(name, module.text(entry.name));
    if (order == 0) {
      return &entry;
    }
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return nullptr;
}

PyObject* make_export(Module& module, const tables::Export& entry) {
  const uint32_t function_count = module.table->function_count;
  if (entry.index >= function_count) {
    return Py_XNewRef(module.definition(static_cast<int32_t>(entry.index - function_count)));
  }
  const char* const own_name = module.text(module.table->functions[entry.index].name);
  if (strcmp(own_name, module.text(entry.name)) == 0) {
    return make_function(module, entry.index);
  }
  // Under its own name first, so that an alias is the same object.
  const Ref name(PyUnicode_FromString(own_name));
  return name ? publish(module, name, make_function(module, entry.index)) : nullptr;
}

/// The module's `__getattr__`, which Python calls only for a name that is not published yet.
PyObject* get_attribute(PyObject* self, PyObject* name) {
  auto& module = bound_state<Module>(self);
  const char* const wanted = PyUnicode_AsUTF8AndSize(name, nullptr);
  if (!wanted) {
    return nullptr;
  }
  if (strcmp(wanted, "__all__") == 0) {
    return exported_names(module);
  }
  if (const tables::Export* const entry = find_export(module, wanted)) {
    return publish(module, name, make_export(module, *entry));
  }
  return PyErr_Format(PyExc_AttributeError, "module '%s' has no attribute %R", PyModule_GetName(module.object), name);
}

/// The module's `__dir__`: the names that it has, and those that it can make.
PyObject* list_attributes(PyObject* self, PyObject* /*unused*/) {
  const auto& module = bound_state<Module>(self);
  const Ref exported(exported_names(module));
  if (!exported) {
    return nullptr;
  }
  const Ref listed(PySet_New(exported));
  if (!listed || !Ref(PyObject_CallMethod(listed, "update", "(O)", PyModule_GetDict(module.object)))) {
    return nullptr;
  }
  return PySequence_List(listed);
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

bool contains(const int64_t* statuses, uint32_t count, int64_t status) {
  for (uint32_t i = 0; i < count; ++i) {
    if (statuses[i] == status) {
      return true;
    }
  }
  return false;
}

PyObject* string_in_style(const char* text, tables::Style style) {
  if (!text) {
    return style == tables::Style::nvidia ? from_text("", 0) : Py_NewRef(Py_None);
  }
  return style == tables::Style::classic ? PyBytes_FromString(text) : from_text(text, strlen(text));
}

} // namespace

PyObject* Module::definition(int32_t index) {
  if (PyObject* const known = __atomic_load_n(&made[index].object, __ATOMIC_ACQUIRE)) {
    return known;
  }
  // Looking it up each time would take longer than making a constant.
  static PyObject* found_define;
  PyObject* define = __atomic_load_n(&found_define, __ATOMIC_ACQUIRE);
  if (!define) {
    define = remember(found_define, find_helper("_styles", "define"));
  }
  if (!define) {
    return nullptr;
  }
  const tables::Definition& entry = table->definitions[index];
  return remember(made[index].object,
                  PyObject_CallFunction(define, "OssNi", object, text(entry.name), text(entry.source),
                                        PyCapsule_New(&made[index].layout, nullptr, nullptr),
                                        static_cast<int>(table->style)));
}

PyObject* Module::members(int32_t index) {
  if (PyObject* const known = __atomic_load_n(&made[index].members, __ATOMIC_ACQUIRE)) {
    return known;
  }
  PyObject* const type = definition(index);
  if (!type) {
    return nullptr;
  }
  return remember(made[index].members, PyObject_GetAttrString(type, "_from_c"));
}

PyObject* Module::new_structs(int32_t type, Py_ssize_t length) {
  PyObject* const type_object = definition(type);
  if (!type_object) {
    return nullptr;
  }
  return new_block(type_object, made[type].layout, length);
}

PyObject* Module::to_python(const void* memory, Scalar scalar, int32_t type) {
  if (type < 0) {
    return scalar == Scalar::string ? string_in_style(load<const char*>(memory), table->style)
                                    : from_scalar(memory, scalar);
  }
  if (scalar != Scalar::record) {
    PyObject* const forms = members(type);
    return forms ? from_any_scalar(memory, scalar, forms) : nullptr;
  }
  if (const tables::Definition& entry = table->definitions[type]; entry.number) {
    return call_helper("_elements", "unpack_number", "(y#I)", memory, Py_ssize_t{entry.size}, entry.number);
  }
  PyObject* const copy = new_structs(type, 1);
  if (copy) {
    memcpy(block_of(copy).data, memory, made[type].layout.size);
  }
  return copy;
}

bool Module::is_allowed(const tables::Function& function, int64_t status) const {
  return contains(table->statuses, table->success_count, status) ||
         contains(table->statuses + function.first_allowed, function.allowed_count, status);
}

PyObject* Module::status_to_python(int64_t status) {
  return to_python(&status, table->status_scalar, table->status_type);
}

bool Module::check_status(const tables::Function& function, const void* result) {
  if (checks_status(function)) {
    const int64_t status = status_in(result);
    return is_allowed(function, status) || raise_status(status);
  }
  const int64_t number = negative_fails(function) ? load_integer(result, function.result) : 0;
  if (number >= 0) {
    return true;
  }
  if (number == -1) {
    PyErr_SetFromErrno(PyExc_OSError);
    return false;
  }
  if (table->exception < 0) {
    return raise_error(PyExc_OSError, "%s() failed with %lld", text(function.name), static_cast<long long>(number));
  }
  return raise_status(static_cast<int64_t>(-static_cast<uint64_t>(number)));
}

bool Module::raise_status(int64_t status) {
  PyObject* const type = definition(table->exception);
  if (!type) {
    return false;
  }
  if (const Ref error(PyObject_CallFunction(type, "L", static_cast<long long>(status))); error) {
    PyErr_SetObject(type, error);
  }
  return false;
}

bool make_callable_type() {
  if (callable_type) {
    return true;
  }
  auto* const base = reinterpret_cast<PyObject*>(&PyModule_Type);
  const Ref base_size(PyObject_GetAttrString(base, "__basicsize__"));
  if (!base_size) {
    return false;
  }
  callable_offset = PyLong_AsSsize_t(base_size);
  PyType_Slot slots[] = {{0, nullptr}};
  PyType_Spec spec = type_spec("utils._Callable", callable_offset + sizeof(Callable), slots);
  callable_type = PyType_FromSpecWithBases(&spec, base);
  return callable_type != nullptr;
}

bool start_lowpp(PyObject* module, const tables::Lowpp* table, PyObject* loader) {
  Library* const library = library_of(loader, table->function_count);
  if (!library) {
    return false;
  }
  // One allocation holds the state and, after it, the array that it points to.
  auto* const state =
      static_cast<Module*>(PyMem_Calloc(1, sizeof(Module) + table->definition_count * sizeof(Module::Made)));
  if (!state) {
    PyErr_NoMemory();
    return false;
  }
  state->table = table;
  state->object = Py_NewRef(module);
  state->library = library;
  state->made = reinterpret_cast<Module::Made*>(state + 1);
  for (uint32_t i = 0; i < table->definition_count; ++i) {
    const tables::Definition& entry = table->definitions[i];
    Layout& layout = state->made[i].layout;
    layout.size = entry.size;
    layout.alignment = entry.alignment;
    layout.takes_address = state->is_classic();
    if (entry.initializer) {
      layout.initialize = table->initializers[entry.initializer - 1];
    }
  }
  return add_bound_functions(module, lazy_attributes, state) &&
         (!table->variables[0] || Ref(call_helper("_variables", "attach", "(OOsi)", module, loader, table->variables,
                                                  static_cast<int>(table->style)))) &&
         (!table->supplement[0] ||
          Ref(call_helper("_additions", "attach_supplement", "(Os)", module, table->supplement))) &&
         (!table->additions[0] || Ref(call_helper("_additions", "attach", "(Os)", module, table->additions)));
}

} // namespace orchestrate::runtime
