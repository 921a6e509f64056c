// Holds temporary memory, encodes strings, packs the arguments of kernels, and offers these to Python.

#include "memory.h"

#include "block.h"
#include "typed_arguments.h"

namespace orchestrate::runtime {
namespace {

/// The bytes of one kernel argument.
struct Bytes {
  const void* start;
  Py_ssize_t size;
};

/// A scalar, or bytes. False with no exception for a device array, whose buffer slot only ever refuses.
bool kernel_argument_in_buffer(PyObject* item, Scratch& scratch, Bytes& bytes) {
  const Py_buffer* const view = scratch.export_buffer(item, PyBUF_STRIDED_RO);
  if (!view) {
    PyErr_Clear();
    return false;
  }
  if (view->ndim != 0 && !PyBytes_Check(item)) {
    return raise_expected("a scalar, struct, bytes or device array (a kernel cannot read a host array)", item);
  }
  bytes = {view->buf, view->len};
  Region checked; // NOLINT(*-member-init): it is an output
  return form_of(item) != Form::other || to_region(item, scratch, checked);
}

/// `slot` is storage for the bytes that are not in memory already.
bool kernel_argument(PyObject* item, Scratch& scratch, Slot& slot, Bytes& bytes) {
  bytes = {&slot, sizeof slot};
  if (PyLong_Check(item)) {
    return quick_integer(item, Scalar::int64, slot) || to_scalar(item, Scalar::uint64, slot);
  }
  if (PyFloat_CheckExact(item)) {
    return raise_error(PyExc_TypeError, "a Python float does not say whether the kernel takes a float or a double; "
                                        "pass numpy.float32(x), numpy.float64(x) or a ctypes number");
  }
  if (const Block* const block = as_block(item)) {
    bytes = {block->data, block->size};
    return check_counts(item);
  }
  if (const Form form = form_of(item); form != Form::masked && form != Form::cupy && PyObject_CheckBuffer(item)) {
    if (kernel_argument_in_buffer(item, scratch, bytes)) {
      return true;
    }
    if (PyErr_Occurred()) {
      return false;
    }
  }
  // The kernel gets the address of anything else.
  Region region; // NOLINT(*-member-init): it is an output
  if (!to_region(item, scratch, region)) {
    return false;
  }
  slot.pointer = region.address;
  if (region.place == Place::host && region.size > 0 && has_driver()) {
    return Ref(call_helper("_places", "check_kernel_argument", "(K)", region.address)) != nullptr;
  }
  return true;
}

/// A copy that is aligned for whatever type of that size the kernel may take.
char* copy_kernel_argument(const Bytes& bytes, Scratch& scratch) {
  const auto size = static_cast<size_t>(bytes.size);
  const size_t padded_size = size < least_kernel_argument_size ? least_kernel_argument_size : size;
  const size_t alignment = size < 64 ? scalar_alignment : struct_alignment;
  char* const copy = scratch.allocate(1, padded_size, alignment);
  if (copy) {
    memcpy(copy, bytes.start, size);
  }
  return copy;
}

char* pack_kernel_argument(PyObject* item, Scratch& scratch) {
  Slot slot;
  Bytes bytes = {};
  return kernel_argument(item, scratch, slot, bytes) ? copy_kernel_argument(bytes, scratch) : nullptr;
}

char* pack_typed_argument(PyObject* value, PyObject* type, Scratch& scratch) {
  if (Slot slot = {}; quick_typed_argument(value, type, slot)) {
    return copy_kernel_argument({&slot, sizeof slot}, scratch);
  }
  PyObject* const answer = scratch.keep(call_helper("_classic", "typed_argument", "(OO)", value, type));
  PyObject* item = nullptr;
  char* address = nullptr;
  if (!answer || !PyArg_ParseTuple(answer, "OK", &item, &address)) {
    return nullptr;
  }
  return address ? address : pack_kernel_argument(item, scratch);
}

/// The UTF-8 of a str, or the content of a bytes object. It lasts as long as the object and the scratch.
const char* encode(PyObject* text, Scratch& scratch, Py_ssize_t& length) {
  if (PyUnicode_Check(text)) {
    if (const char* const bytes = PyUnicode_AsUTF8AndSize(text, &length)) {
      return bytes;
    }
    // Its surrogates may stand for bytes that are not UTF-8.
    PyErr_Clear();
    text = scratch.keep(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
    if (!text) {
      return nullptr;
    }
  }
  length = PyBytes_Size(text);
  return PyBytes_AsString(text);
}

/// _region(object) -> (address, the size up to the first gap, readonly)
PyObject* region_function(PyObject* /*module*/, PyObject* object) {
  Scratch scratch;
  Region region; // NOLINT(*-member-init): it is an output
  if (!to_region(object, scratch, region)) {
    return nullptr;
  }
  return Py_BuildValue("NnN", PyLong_FromVoidPtr(region.address), region.contiguous_size,
                       PyBool_FromLong(region.readonly));
}

/// _handle(object) -> int
PyObject* handle_function(PyObject* /*module*/, PyObject* object) {
  Slot slot;
  if (!to_scalar(object, Scalar::address, slot)) {
    return nullptr;
  }
  return PyLong_FromVoidPtr(slot.pointer);
}

/// _pack_kernel_arguments(sequence) -> (address, an object that keeps the memory alive)
PyObject* pack_function(PyObject* /*module*/, PyObject* sequence) {
  Scratch scratch;
  scratch.avoid_stack();
  void* const address = pack_kernel_arguments(sequence, scratch);
  if (!address) {
    return nullptr;
  }
  return Py_BuildValue("NO", PyLong_FromVoidPtr(address), scratch.kept());
}

/// A RegionReader.
void* read_region(void* source, Region* region) {
  auto* const object = static_cast<PyObject*>(source);
  if (quick_region(object, *region)) {
    return Py_NewRef(Py_None);
  }
  Scratch scratch;
  if (!to_region(object, scratch, *region)) {
    return nullptr;
  }
  if (scratch.kept()) {
    return Py_NewRef(scratch.kept());
  }
  // An export stops another thread from resizing the buffer during the call.
  if (region->place == Place::host && PyObject_CheckBuffer(object)) {
    if (PyObject* const view = PyMemoryView_FromObject(object)) {
      return view;
    }
    PyErr_Clear();
  }
  return Py_NewRef(Py_None);
}

} // namespace

bool add_region_reader(PyObject* module) {
  const RegionReader reader = read_region;
  const Ref capsule(PyCapsule_New(reinterpret_cast<void*>(reader), region_reader_name, nullptr));
  return capsule && PyModule_AddObjectRef(module, "_region_reader", capsule) == 0;
}

bool has_driver() {
  enum Answer { unasked, no, yes };
  static int known = unasked;
  int answer = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (ORCHESTRATE_UNLIKELY(answer == unasked)) {
    answer = Ref(call_helper("_places", "has_driver", "()")) == Py_True ? yes : no;
    PyErr_Clear();
    __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
  }
  return answer == yes;
}

PyMethodDef memory_functions[] = {
    {"_region", region_function, METH_O, nullptr},
    {"_handle", handle_function, METH_O, nullptr},
    {"_pack_kernel_arguments", pack_function, METH_O, nullptr},
    {nullptr, nullptr, 0, nullptr},
};

char* Scratch::allocate(size_t count, size_t unit, size_t alignment) {
  size_t size = 0;
  if (__builtin_mul_overflow(count, unit, &size) || size > PY_SSIZE_T_MAX / 2) {
    PyErr_NoMemory();
    return nullptr;
  }
  const size_t reserved = size + alignment;
  char* start = local_ + used_;
  if (reserved <= sizeof local_ - used_) {
    used_ += reserved;
  } else {
    PyObject* const holder = keep(PyByteArray_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(reserved)));
    if (!holder) {
      return nullptr;
    }
    start = PyByteArray_AsString(holder);
  }
  return static_cast<char*>(memset(align_up(start, alignment), 0, size));
}

PyObject* Scratch::keep(PyObject* object) {
  if (!object) {
    return nullptr;
  }
  const Ref owned(object);
  if (!kept_) {
    kept_ = PyList_New(0);
  }
  if (!kept_ || PyList_Append(kept_, object) < 0) {
    return nullptr;
  }
  return object;
}

Py_buffer* Scratch::export_buffer(PyObject* object, int flags) {
  auto* const held = reinterpret_cast<Export*>(allocate(1, sizeof(Export)));
  if (!held || PyObject_GetBuffer(object, &held->view, flags) < 0) {
    return nullptr;
  }
  held->next = exports_;
  exports_ = held;
  return &held->view;
}

void Scratch::release() {
  for (Export* held = exports_; held; held = held->next) {
    PyBuffer_Release(&held->view);
  }
  Py_XDECREF(kept_);
}

bool to_text(PyObject* object, Scratch& scratch, Slot& slot) {
  PyObject* text = object;
  if (!PyUnicode_Check(object) && !PyBytes_Check(object)) {
    if (read_ctypes_pointer(object, slot.pointer)) {
      return slot.pointer || raise_error(PyExc_ValueError, "expected a string, not a null pointer");
    }
    text = scratch.keep(PyOS_FSPath(object));
    if (!text) {
      return raise_expected("a str, bytes or path", object);
    }
  }
  Py_ssize_t length = 0;
  const char* const bytes = encode(text, scratch, length);
  if (!bytes) {
    return false;
  }
  if (strlen(bytes) != static_cast<size_t>(length)) {
    return raise_error(PyExc_ValueError, "the string holds a NUL character, where C would end it");
  }
  slot.pointer = const_cast<char*>(bytes);
  return true;
}

void* pack_kernel_arguments(PyObject* sequence, Scratch& scratch) {
  PyObject* const given = scratch.keep(PySequence_Tuple(sequence));
  if (!given) {
    return nullptr;
  }
  PyObject* const types = is_typed_pair(given) ? PyTuple_GetItem(given, 1) : nullptr;
  PyObject* const items = types ? PyTuple_GetItem(given, 0) : given;
  const Py_ssize_t count = PyTuple_Size(items);
  if (types && PyTuple_Size(types) != count) {
    return PyErr_Format(PyExc_TypeError, "there are %zd values and %zd types", count, PyTuple_Size(types));
  }
  auto* const pointers = reinterpret_cast<char**>(scratch.allocate(count + 1, sizeof(char*)));
  for (Py_ssize_t i = 0; pointers && i < count; ++i) {
    PyObject* const item = PyTuple_GetItem(items, i);
    pointers[i] =
        types ? pack_typed_argument(item, PyTuple_GetItem(types, i), scratch) : pack_kernel_argument(item, scratch);
    if (!pointers[i]) {
      return nullptr;
    }
  }
  return pointers;
}

} // namespace orchestrate::runtime
