// Reads an array through whichever protocol its type has. Nothing here waits for a stream or copies an element.

#include "arrays.h"

#include "block.h"
#include "forms.h"
#include "layouts.h"

namespace orchestrate::runtime {
namespace {

/// Where a reader puts the layout of an array with gaps. Both are null if the caller has no use for it.
struct LayoutSink {
  Scratch* scratch;
  PyObject** layout;
};

bool take_shape(const Shape& shape, Region& region, LayoutSink sink) {
  if (!measure(shape, region)) {
    return false;
  }
  if (ORCHESTRATE_UNLIKELY(!region.address && region.size > 0)) {
    return raise_error(PyExc_ValueError, "the array has elements but no memory");
  }
  if (region.is_dense() || !sink.layout) {
    return true;
  }
  *sink.layout = sink.scratch->keep(layout_to_python(shape, region));
  return *sink.layout != nullptr;
}

// DLPack

bool from_tensor(const dlpack::Tensor& tensor, Region& region, LayoutSink sink) {
  switch (tensor.device_type) {
  case dlpack::cpu: region.place = Place::host; break;
  case dlpack::cuda: region.place = Place::device; break;
  case dlpack::cuda_host:
  case dlpack::cuda_managed: region.place = Place::anywhere; break;
  default: return raise_error(PyExc_TypeError, "the array is neither on the host nor on a CUDA device");
  }
  const uint32_t bits = tensor.bits * tensor.lanes;
  if (ORCHESTRATE_UNLIKELY(bits == 0 || bits % 8 != 0)) {
    return raise_error(PyExc_TypeError, "the array's elements are no whole bytes; pass a view of it as uint8");
  }
  region.address = tensor.data + tensor.byte_offset;
  region.element = {dlpack::element_kind(tensor), false, bits / 8};
  region.readonly = false;
  return take_shape({tensor.dimensions, tensor.shape, tensor.strides, bits / 8}, region, sink);
}

bool from_versioned_tensor(const dlpack::VersionedTensor& versioned, Region& region, LayoutSink sink) {
  if (versioned.major != dlpack::major_version) {
    return raise_error(PyExc_BufferError, "the array speaks DLPack %u, which is not known", versioned.major);
  }
  if (versioned.flags & dlpack::is_copy) {
    return raise_error(PyExc_BufferError, "the array offers only a copy of itself; make the copy, and pass that");
  }
  const bool found = from_tensor(versioned.tensor, region, sink);
  region.readonly = (versioned.flags & dlpack::is_read_only) != 0;
  return found;
}

__attribute__((noinline)) bool from_exchange(PyObject* object, const dlpack::Exchange& exchange, Region& region,
                                             LayoutSink sink) {
  dlpack::VersionedTensor* versioned = nullptr;
  if (exchange.export_tensor(object, &versioned) != 0) {
    return false;
  }
  const bool found = from_versioned_tensor(*versioned, region, sink);
  // It was no copy, so the object itself holds the memory.
  if (versioned->release) {
    versioned->release(versioned);
  }
  return found;
}

bool from_torch(PyObject* object, const dlpack::Exchange& exchange, Region& region, LayoutSink sink) {
  dlpack::Tensor tensor; // NOLINT(*-member-init): it is an output
  if (exchange.describe_tensor(object, &tensor) != 0 || !from_tensor(tensor, region, sink)) {
    return false;
  }
  // torch conjugates lazily, and the table does not say so. The imaginary part of such a view is negated lazily.
  const bool is_complex = region.element.kind == ElementKind::complex;
  const bool may_be_imaginary_part = !region.is_dense() || region.content_size == region.element.size;
  if (ORCHESTRATE_LIKELY(!is_complex && !may_be_imaginary_part)) {
    return true;
  }
  const Ref is_lazy(PyObject_CallMethodObjArgs(object, is_complex ? names.is_conj : names.is_neg, nullptr));
  if (is_lazy == Py_True) {
    return raise_error(PyExc_ValueError, "the tensor's memory does not hold its values; pass tensor.resolve_%s()",
                       is_complex ? "conj" : "neg");
  }
  return is_lazy != nullptr;
}

bool from_capsule(PyObject* capsule, Region& region, LayoutSink sink) {
  if (constexpr const char* name = "dltensor_versioned"; PyCapsule_IsValid(capsule, name)) {
    return from_versioned_tensor(*static_cast<dlpack::VersionedTensor*>(PyCapsule_GetPointer(capsule, name)), region,
                                 sink);
  }
  const auto* const tensor = static_cast<dlpack::Tensor*>(PyCapsule_GetPointer(capsule, "dltensor"));
  return tensor && from_tensor(*tensor, region, sink);
}

bool from_dlpack_method(PyObject* object, Scratch& scratch, Region& region, LayoutSink sink) {
  // The capsule is left unconsumed, so dropping it releases the tensor.
  PyObject* const answer = scratch.keep(call_helper("_arrays", "export_dlpack", "(O)", object));
  if (!answer || !from_capsule(PyTuple_GetItem(answer, 0), region, sink)) {
    return false;
  }
  region.readonly = region.readonly || PyTuple_GetItem(answer, 1) == Py_True;
  return true;
}

// The CUDA array interface

/// Returns how many there are, or -1 with an exception set.
int read_integers(PyObject* sequence, int64_t* into) {
  const Ref items(PySequence_Tuple(sequence));
  if (!items) {
    return -1;
  }
  const Py_ssize_t count = PyTuple_Size(items);
  if (count > most_dimensions) {
    raise_error(PyExc_ValueError, "the array is past the limit of %d dimensions", most_dimensions);
    return -1;
  }
  for (Py_ssize_t i = 0; i < count; ++i) {
    into[i] = PyLong_AsLongLong(PyTuple_GetItem(items, i));
    if (into[i] == -1 && PyErr_Occurred()) {
      return -1;
    }
  }
  return static_cast<int>(count);
}

bool read_type_string(PyObject* type_string, Element& element) {
  const char* const text = PyUnicode_AsUTF8AndSize(type_string, nullptr);
  return text && element_of_type_string(text, element);
}

/// `entries` is a dict that no other code can change meanwhile.
bool from_interface_entries(PyObject* entries, Region& region, LayoutSink sink) {
  const auto entry = [&](PyObject* name) {
    PyObject* const value = PyDict_GetItem(entries, name);
    return value ? value : Py_None;
  };
  if (entry(names.mask) != Py_None) {
    return raise_error(PyExc_TypeError, "C would not see the array's mask; pass its data");
  }
  PyObject* address = nullptr;
  int readonly = 0;
  Slot slot;
  if (!PyArg_Parse(entry(names.data), "(Op);the array's `data` is no (address, read-only) pair", &address, &readonly) ||
      !to_scalar(address, Scalar::address, slot) || !read_type_string(entry(names.typestr), region.element)) {
    return false;
  }
  region.address = slot.pointer;
  region.readonly = readonly != 0;
  region.place = Place::device;

  int64_t lengths[most_dimensions];
  int64_t strides[most_dimensions];
  Shape shape = {read_integers(entry(names.shape), lengths), lengths, nullptr, 1};
  if (shape.dimensions < 0) {
    return false;
  }
  if (entry(names.strides) != Py_None) {
    if (read_integers(entry(names.strides), strides) != shape.dimensions) {
      return raise_error(PyExc_ValueError, "the array's `strides` do not match its `shape`");
    }
    shape.strides = strides;
  }
  return take_shape(shape, region, sink);
}

bool from_interface(PyObject* interface, Region& region, LayoutSink sink) {
  const Ref entries(PyDict_CheckExact(interface) ? PyDict_Copy(interface)
                                                 : call_helper("_arrays", "as_dict", "(O)", interface));
  return entries && from_interface_entries(entries, region, sink);
}

/// For a NumPy dtype.
bool element_of_dtype(PyObject* dtype, Element& element) {
  if (const DtypeFacts* const known = recent_dtypes.find(dtype)) {
    element = known->element;
    return true;
  }
  const Ref type_string(PyObject_GetAttrString(dtype, "str"));
  if (!type_string || !read_type_string(type_string, element)) {
    return false;
  }
  recent_dtypes.add({dtype, element});
  return true;
}

/// CuPy builds its interface anew each time, which takes far longer than reading these attributes.
/// False, with no exception, unless the array is contiguous.
__attribute__((noinline)) bool from_cupy(PyObject* object, Region& region) {
  const auto get = [](PyObject* owner, PyObject* name) { return owner ? PyObject_GetAttr(owner, name) : nullptr; };
  const auto find = [&] {
    if (Ref(get(object, names.c_contiguous)) != Py_True && Ref(get(object, names.f_contiguous)) != Py_True) {
      return false;
    }
    Slot address;
    const Ref pointer(get(Ref(get(object, names.data)), names.ptr));
    if (!pointer || !quick_integer(pointer, Scalar::address, address)) {
      return false;
    }
    Slot size;
    const Ref byte_count(get(object, names.nbytes));
    if (!byte_count || !quick_integer(byte_count, Scalar::uint64, size)) {
      return false;
    }
    region = dense_region(address.pointer, size.integer, raw_byte, Place::device);
    const Ref type(get(object, names.dtype));
    return type && element_of_dtype(type, region.element);
  };
  const bool found = find();
  if (!found) {
    PyErr_Clear();
  }
  return found;
}

/// The last kinds of object to try, so the error names them all.
bool from_any_array(PyObject* object, Scratch& scratch, Region& region, LayoutSink sink) {
  if (const Ref interface(PyObject_GetAttr(object, names.cuda_array_interface)); interface) {
    return from_interface(interface, region, sink);
  }
  // The interface has no words for some types of element, which DLPack has.
  if (PyErr_ExceptionMatches(PyExc_Exception) && has_attribute_keeping_error(object, names.dlpack)) {
    PyErr_Clear();
    return from_dlpack_method(object, scratch, region, sink);
  }
  if (!PyErr_ExceptionMatches(PyExc_AttributeError)) {
    return false;
  }
  if (PyFloat_Check(object) || PyComplex_Check(object)) {
    return raise_expected("an address or memory (a number needs `scalars` in the recipe, and a known type)", object);
  }
  return raise_expected("an address, None, a buffer, a struct or a device array", object);
}

// Buffers

/// NumPy exports no format for some types, such as bfloat16.
const Py_buffer* export_array(PyObject* object, Scratch& scratch) {
  if (const Py_buffer* const view = scratch.export_buffer(object, PyBUF_RECORDS_RO)) {
    return view;
  }
  PyErr_Clear();
  return scratch.export_buffer(object, PyBUF_STRIDED_RO);
}

bool from_view(PyObject* object, const Py_buffer& view, Region& region, LayoutSink sink) {
  const Element element = element_of_format(view.format, view.itemsize);
  if (element.kind == ElementKind::opaque && (!view.format || strchr(view.format, 'O')) &&
      !Ref(call_helper("_arrays", "refuse_objects", "(Os)", object, view.format))) {
    return false;
  }
  region = dense_region(view.buf, view.len, element, Place::host);
  region.readonly = view.readonly != 0;
  if (!view.strides || view.len == 0) {
    return true;
  }
  static_assert(sizeof(Py_ssize_t) == sizeof(int64_t));
  const Shape shape = {view.ndim, reinterpret_cast<const int64_t*>(view.shape),
                       reinterpret_cast<const int64_t*>(view.strides), 1};
  if (!take_shape(shape, region, sink)) {
    return false;
  }
  return region.is_dense() || sink.layout || raise_error(PyExc_ValueError, "the array is not contiguous; pass a copy");
}

bool from_buffer_or_array(PyObject* object, Scratch& scratch, Region& region, LayoutSink sink) {
  if (!PyObject_CheckBuffer(object)) {
    return from_any_array(object, scratch, region, sink);
  }
  if (const Py_buffer* const view = export_array(object, scratch)) {
    return from_view(object, *view, region, sink);
  }
  // Device arrays may have a buffer slot that only ever refuses. For any other object the refusal stands.
  if (!has_attribute_keeping_error(object, names.dlpack) &&
      !has_attribute_keeping_error(object, names.cuda_array_interface)) {
    return false;
  }
  PyErr_Clear();
  return from_any_array(object, scratch, region, sink);
}

bool from_address(PyObject* object, Element pointee, Region& region) {
  Slot slot;
  if (!to_scalar(object, Scalar::address, slot)) {
    return false;
  }
  region = region_at(slot.pointer);
  region.element = pointee;
  return true;
}

} // namespace

Form form_of(PyObject* object) { return facts_of(object).form; }

bool read_ctypes_pointer(PyObject* object, void*& address) {
  const Form form = form_of(object);
  bool found = false;
  if (form == Form::ctypes_reference) {
    const Ref value(call_helper("_arrays", "address_of_reference", "(O)", object));
    found = value != nullptr;
    address = found ? PyLong_AsVoidPtr(value) : nullptr;
  } else if (Py_buffer view; form == Form::ctypes_pointer && PyObject_GetBuffer(object, &view, PyBUF_SIMPLE) == 0) {
    found = true;
    address = load<void*>(view.buf);
    PyBuffer_Release(&view);
  }
  PyErr_Clear();
  return found;
}

bool buffer_to_region(PyObject* object, Scratch& scratch, Region& region) {
  return from_buffer_or_array(object, scratch, region, {});
}

bool to_region(PyObject* object, Scratch& scratch, Region& region, PyObject** layout) {
  if (object == Py_None) {
    region = dense_region(nullptr, 0, raw_byte, Place::anywhere);
    return true;
  }
  if (PyLong_CheckExact(object)) {
    return from_address(object, raw_byte, region);
  }
  if (const Block* const block = as_block(object)) {
    region = dense_region(block->data, block->size, raw_byte, Place::host);
    region.readonly = block->readonly;
    return true;
  }
  const LayoutSink sink = {&scratch, layout};
  switch (const TypeFacts facts = facts_of(object); facts.form) {
  case Form::torch: return from_torch(object, *facts.exchange, region, sink);
  case Form::exchange: return from_exchange(object, *facts.exchange, region, sink);
  case Form::cupy: return from_cupy(object, region) || from_any_array(object, scratch, region, sink);
  case Form::address: return from_address(object, raw_byte, region);
  case Form::ctypes_pointer:
  case Form::ctypes_reference:
    if (!from_address(object, facts.pointee, region)) {
      return false;
    }
    if (!region.address) {
      region.size = region.contiguous_size = region.content_size = 0; // like None
    }
    return true;
  case Form::narrow_integer: return raise_expected("an address as an int, or an array that holds the number", object);
  case Form::masked: return raise_expected("an array with no mask, such as `array.filled()`", object);
  default: return from_buffer_or_array(object, scratch, region, sink);
  }
}

// Calls among the small steps of reading a torch tensor would be a good part of its cost.
__attribute__((flatten)) bool quick_region(PyObject* object, Region& region) {
  bool found = false;
  switch (const TypeFacts facts = facts_of(object); facts.form) {
  case Form::torch: found = from_torch(object, *facts.exchange, region, {}); break;
  case Form::exchange: found = from_exchange(object, *facts.exchange, region, {}); break;
  case Form::cupy: return from_cupy(object, region);
  default: return false;
  }
  if (ORCHESTRATE_UNLIKELY(!found)) {
    PyErr_Clear();
  }
  return found && region.is_dense();
}

} // namespace orchestrate::runtime
