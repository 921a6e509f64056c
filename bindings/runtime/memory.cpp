// Finds the memory behind buffers, device arrays and strings, and packs the arguments of kernels.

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

/// The number of elements from the first to the last that can be reached, with the gaps between them.
int64_t elements_spanned(const DlpackTensor& tensor) {
  int64_t elements = 1;
  int64_t span = 1;
  for (int32_t i = 0; i < tensor.dimensions; ++i) {
    elements *= tensor.shape[i];
    if (tensor.strides && tensor.strides[i] > 0) {
      span += (tensor.shape[i] - 1) * tensor.strides[i];
    }
  }
  // A tensor with no strides is contiguous.
  return tensor.strides && elements ? span : elements;
}

bool from_dlpack(PyObject* object, Scratch& scratch, Region& region) {
  // The capsule is left unconsumed, so dropping it releases the tensor.
  PyObject* const capsule = scratch.keep(PyObject_CallMethod(object, "__dlpack__", nullptr));
  if (!capsule) {
    return false;
  }
  const auto* const tensor = static_cast<DlpackTensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
  if (!tensor) {
    return false;
  }
  region.address = tensor->data + tensor->byte_offset;
  region.size = elements_spanned(*tensor) * tensor->bits * tensor->lanes / 8;
  region.on_device = tensor->device_type == dlpack_cuda;
  return true;
}

bool from_cuda_array_interface(PyObject* interface, Region& region) {
  const Ref described(call_helper("_interop", "describe_device_array", "(O)", interface));
  int readonly = 0;
  if (!described || !PyArg_ParseTuple(described, "Knp", &region.address, &region.size, &readonly)) {
    return false;
  }
  region.readonly = readonly != 0;
  region.on_device = true;
  return true;
}

/// The last kind of object to try, so its error names them all.
bool from_array(PyObject* object, Scratch& scratch, Region& region) {
  if (const Ref interface(PyObject_GetAttrString(object, "__cuda_array_interface__")); interface) {
    return from_cuda_array_interface(interface, region);
  }
  if (!PyErr_ExceptionMatches(PyExc_AttributeError)) {
    return false;
  }
  PyErr_Clear();
  if (PyObject_HasAttrString(object, "__dlpack__")) {
    return from_dlpack(object, scratch, region);
  }
  return raise_expected("an address, None, a buffer, a struct or a device array", object);
}

bool from_buffer(PyObject* object, Scratch& scratch, Region& region) {
  if (const Py_buffer* const view = scratch.export_buffer(object)) {
    region.address = view->buf;
    region.size = view->len;
    region.readonly = view->readonly != 0;
    return true;
  }
  // Device arrays may have a buffer slot that only ever refuses. For any other object the refusal stands.
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  const bool on_device = PyObject_HasAttrString(object, "__cuda_array_interface__");
  PyErr_Restore(type, value, traceback);
  if (!on_device) {
    return false;
  }
  PyErr_Clear();
  return from_array(object, scratch, region);
}

/// Finds the bytes of one kernel argument. `slot` is storage for those that are not in memory already.
bool kernel_argument(PyObject* item, Scratch& scratch, Slot& slot, Region& bytes) {
  bytes.address = &slot;
  bytes.size = sizeof slot;
  if (PyLong_Check(item)) {
    return quick_integer(item, Scalar::int64, slot) || to_scalar(item, Scalar::uint64, slot);
  }
  if (PyFloat_CheckExact(item)) {
    return raise_error(PyExc_TypeError, "a Python float does not say whether the kernel takes a float or a double; "
                                        "pass numpy.float32(x), numpy.float64(x) or a ctypes number");
  }
  if (const Block* const block = as_block(item)) {
    bytes.address = block->data;
    bytes.size = block->size;
    return true;
  }
  if (PyObject_CheckBuffer(item)) {
    if (const Py_buffer* const view = scratch.export_buffer(item)) {
      if (view->ndim != 0 && !PyBytes_Check(item)) {
        return raise_expected("a scalar, struct, bytes or device array (a kernel cannot read a host array)", item);
      }
      bytes.address = view->buf;
      bytes.size = view->len;
      return true;
    }
    PyErr_Clear();
  }
  // The kernel gets the address of anything else.
  return to_address(item, scratch, slot);
}

/// A copy that is aligned for whatever type of that size the kernel may take.
char* copy_kernel_argument(const Region& bytes, Scratch& scratch) {
  const auto size = static_cast<size_t>(bytes.size);
  const size_t padded_size = size < least_kernel_argument_size ? least_kernel_argument_size : size;
  const size_t alignment = size < 64 ? scalar_alignment : struct_alignment;
  char* const copy = scratch.allocate(1, padded_size, alignment);
  if (copy) {
    memcpy(copy, bytes.address, size);
  }
  return copy;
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

/// _region(object) -> (address, size, readonly)
PyObject* region_function(PyObject* /*module*/, PyObject* object) {
  Scratch scratch;
  Region region;
  if (!to_region(object, scratch, region)) {
    return nullptr;
  }
  return Py_BuildValue("NnN", PyLong_FromVoidPtr(region.address), region.size, PyBool_FromLong(region.readonly));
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
    region.size = 0;
    return true;
  }
  if (const Block* const block = as_block(object)) {
    region.address = block->data;
    region.size = block->size;
    region.readonly = block->readonly;
    return true;
  }
  if (is_integer_like(object)) {
    Slot slot;
    if (!to_scalar(object, Scalar::address, slot)) {
      return false;
    }
    region.address = slot.pointer;
    return true;
  }
  if (PyObject_CheckBuffer(object)) {
    return from_buffer(object, scratch, region);
  }
  return from_array(object, scratch, region);
}

bool to_text(PyObject* object, Scratch& scratch, Slot& slot) {
  PyObject* text = object;
  if (!PyUnicode_Check(object) && !PyBytes_Check(object)) {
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
  const Ref items(PySequence_Tuple(sequence));
  if (!items) {
    return nullptr;
  }
  const Py_ssize_t count = PyTuple_Size(items);
  auto* const pointers = reinterpret_cast<char**>(scratch.allocate(count + 1, sizeof(char*)));
  if (!pointers) {
    return nullptr;
  }
  for (Py_ssize_t i = 0; i < count; ++i) {
    Slot slot;
    Region bytes;
    if (!kernel_argument(PyTuple_GetItem(items, i), scratch, slot, bytes)) {
      return nullptr;
    }
    pointers[i] = copy_kernel_argument(bytes, scratch);
    if (!pointers[i]) {
      return nullptr;
    }
  }
  return pointers;
}

} // namespace orchestrate::runtime
