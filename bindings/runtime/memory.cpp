#include "memory.h"

#include "block.h"

namespace orchestrate::runtime {
namespace {

/// The start of DLPack's DLManagedTensor.
struct DlpackTensor {
  char* data;
  int32_t device_type;
  int32_t device_id;
  int32_t dimensions;
  uint8_t type_code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;
  uint64_t byte_offset;
};
constexpr int32_t dlpack_cuda = 2;

bool from_dlpack(PyObject* object, Scratch& scratch, Region& region) {
  // The capsule is left unconsumed, so dropping it releases the tensor.
  PyObject* const capsule = scratch.keep(PyObject_CallMethod(object, "__dlpack__", nullptr));
  const auto* tensor = static_cast<DlpackTensor*>(capsule ? PyCapsule_GetPointer(capsule, "dltensor") : nullptr);
  if (!tensor) {
    return false;
  }
  int64_t elements = 1;
  int64_t span = 1;
  for (int32_t i = 0; i < tensor->dimensions; ++i) {
    elements *= tensor->shape[i];
    span += tensor->strides && tensor->strides[i] > 0 ? (tensor->shape[i] - 1) * tensor->strides[i] : 0;
  }
  region.address = tensor->data + tensor->byte_offset;
  region.size = (tensor->strides && elements ? span : elements) * tensor->bits * tensor->lanes / 8;
  region.on_device = tensor->device_type == dlpack_cuda;
  return true;
}

bool from_array(PyObject* object, Scratch& scratch, Region& region) {
  const Ref interface(PyObject_GetAttrString(object, "__cuda_array_interface__"));
  if (!interface) {
    if (!PyErr_ExceptionMatches(PyExc_AttributeError)) {
      return false;
    }
    PyErr_Clear();
    return PyObject_HasAttrString(object, "__dlpack__")
               ? from_dlpack(object, scratch, region)
               : raise_expected("an address, None, a buffer, a struct or a device array", object);
  }
  const Ref described(call_helper("_interop", "describe_device_array", "(O)", static_cast<PyObject*>(interface)));
  int readonly = 0;
  region.on_device = true;
  const bool parsed = described && PyArg_ParseTuple(described, "Knp", &region.address, &region.size, &readonly);
  region.readonly = readonly != 0;
  return parsed;
}

/// The bytes of one kernel argument. `slot` is storage for those that are not in memory already.
bool kernel_argument(PyObject* item, Scratch& scratch, Slot& slot, Region& bytes) {
  bytes = {&slot, sizeof slot};
  if (PyLong_Check(item)) {
    return quick_integer(item, Scalar::int64, slot) || to_scalar(item, Scalar::uint64, slot);
  }
  if (PyFloat_CheckExact(item)) {
    PyErr_SetString(PyExc_TypeError, "a Python float does not say whether the kernel takes a float or a double; "
                                     "pass numpy.float32(x), numpy.float64(x) or a ctypes number");
    return false;
  }
  if (as_block(item)) {
    return to_region(item, scratch, bytes);
  }
  if (const Py_buffer* view = PyObject_CheckBuffer(item) ? scratch.export_buffer(item) : nullptr) {
    bytes = {view->buf, view->len};
    return view->ndim == 0 || PyBytes_Check(item) ||
           raise_expected("a scalar, struct, bytes or device array (a kernel cannot read a host array)", item);
  }
  PyErr_Clear();
  Region array;
  const bool converted = to_region(item, scratch, array);
  slot.pointer = array.address;
  return converted;
}

PyObject* region_function(PyObject* /*module*/, PyObject* object) {
  Scratch scratch;
  Region region;
  return to_region(object, scratch, region)
             ? Py_BuildValue("NnN", PyLong_FromVoidPtr(region.address), region.size, PyBool_FromLong(region.readonly))
             : nullptr;
}

PyObject* handle_function(PyObject* /*module*/, PyObject* object) {
  Slot slot;
  return to_scalar(object, Scalar::address, slot) ? PyLong_FromVoidPtr(slot.pointer) : nullptr;
}

PyObject* pack_function(PyObject* /*module*/, PyObject* sequence) {
  Scratch scratch;
  scratch.avoid_stack();
  void* const address = pack_kernel_arguments(sequence, scratch);
  return address ? Py_BuildValue("NO", PyLong_FromVoidPtr(address), scratch.kept()) : nullptr;
}

} // namespace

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
  char* start = local_ + used_;
  if (size + alignment <= sizeof local_ - used_) {
    used_ += size + alignment;
  } else if (PyObject* holder =
                 keep(PyByteArray_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(size + alignment)))) {
    start = PyByteArray_AsString(holder);
  } else {
    return nullptr;
  }
  return static_cast<char*>(memset(start + (-reinterpret_cast<uintptr_t>(start) & (alignment - 1)), 0, size));
}

PyObject* Scratch::keep(PyObject* object) {
  const Ref owned(object);
  if (object && !kept_) {
    kept_ = PyList_New(0);
  }
  return object && kept_ && PyList_Append(kept_, object) == 0 ? object : nullptr;
}

Py_buffer* Scratch::export_buffer(PyObject* object) {
  auto* const held = reinterpret_cast<Export*>(allocate(1, sizeof(Export)));
  if (!held || PyObject_GetBuffer(object, &held->view, PyBUF_ANY_CONTIGUOUS) < 0) {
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

bool to_region(PyObject* object, Scratch& scratch, Region& region) {
  if (object == Py_None) {
    region = {nullptr, 0};
  } else if (const Block* block = as_block(object)) {
    region = {block->data, block->size, block->readonly};
  } else if (is_integer_like(object)) {
    Slot slot;
    if (!to_scalar(object, Scalar::address, slot)) {
      return false;
    }
    region = {slot.pointer};
  } else if (!PyObject_CheckBuffer(object)) {
    return from_array(object, scratch, region);
  } else if (const Py_buffer* view = scratch.export_buffer(object)) {
    region = {view->buf, view->len, view->readonly != 0};
  } else {
    // Device arrays may have a buffer slot that only ever refuses.
    PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    const bool on_device = PyObject_HasAttrString(object, "__cuda_array_interface__");
    PyErr_Restore(type, value, traceback);
    if (!on_device) {
      return false;
    }
    PyErr_Clear();
    return from_array(object, scratch, region);
  }
  return true;
}

bool to_text(PyObject* object, Scratch& scratch, Slot& slot) {
  PyObject* text = PyUnicode_Check(object) || PyBytes_Check(object) ? object : scratch.keep(PyOS_FSPath(object));
  if (!text) {
    return raise_expected("a str, bytes or path", object);
  }
  Py_ssize_t length = 0;
  const char* bytes = PyUnicode_Check(text) ? PyUnicode_AsUTF8AndSize(text, &length) : nullptr;
  if (!bytes) {
    PyErr_Clear();
    text = PyBytes_Check(text) ? text : scratch.keep(PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape"));
    if (!text) {
      return false;
    }
    bytes = PyBytes_AsString(text);
    length = PyBytes_Size(text);
  }
  if (strlen(bytes) != static_cast<size_t>(length)) {
    PyErr_SetString(PyExc_ValueError, "the string holds a NUL character, where C would end it");
    return false;
  }
  slot.pointer = const_cast<char*>(bytes);
  return true;
}

void* pack_kernel_arguments(PyObject* sequence, Scratch& scratch) {
  const Ref items(PySequence_Tuple(sequence));
  const Py_ssize_t count = items ? PyTuple_Size(items) : 0;
  auto* const pointers = reinterpret_cast<char**>(items ? scratch.allocate(count + 1, sizeof(char*)) : nullptr);
  for (Py_ssize_t i = 0; pointers && i < count; ++i) {
    Slot slot;
    Region bytes;
    if (!kernel_argument(PyTuple_GetItem(items, i), scratch, slot, bytes)) {
      return nullptr;
    }
    // A scalar narrower than the kernel's parameter then reads as zero-extended.
    pointers[i] = scratch.allocate(1, bytes.size < 16 ? 16 : bytes.size, bytes.size < 64 ? 16 : 128);
    if (!pointers[i]) {
      return nullptr;
    }
    memcpy(pointers[i], bytes.address, bytes.size);
  }
  return pointers;
}

} // namespace orchestrate::runtime
