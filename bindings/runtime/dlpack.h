// The parts of DLPack's ABI, at major version 1, that the runtime reads.
#pragma once

#include <orchestrate/region.h>

namespace orchestrate::runtime::dlpack {

inline constexpr uint32_t major_version = 1;

enum DeviceType : int32_t { cpu = 1, cuda = 2, cuda_host = 3, cuda_managed = 13 };

struct Tensor {
  char* data;
  DeviceType device_type;
  int32_t device_id;
  int32_t dimensions;
  uint8_t type_code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t* shape;
  /// In elements. Null stands for C's order.
  const int64_t* strides;
  uint64_t byte_offset;
};

inline constexpr uint64_t is_read_only = 1;
inline constexpr uint64_t is_copy = 2;

struct VersionedTensor {
  uint32_t major;
  uint32_t minor;
  void* manager;
  void (*release)(VersionedTensor* self);
  uint64_t flags;
  Tensor tensor;
};

/// What a type's `__dlpack_c_exchange_api__` points to. No function waits for a stream. Each returns 0, or
/// sets a Python exception.
struct Exchange {
  uint32_t major;
  uint32_t minor;
  const Exchange* older;
  void* allocate;
  int (*export_tensor)(void* object, VersionedTensor** tensor);
  void* import_tensor;
  /// May be null. It allocates nothing, and tells no flags.
  int (*describe_tensor)(void* object, Tensor* tensor);
  int (*current_stream)(DeviceType device_type, int32_t device_id, void** stream);
};

inline ElementKind element_kind(const Tensor& tensor) {
  enum TypeCode { signed_integer, unsigned_integer, floating, bfloat = 4, complex, boolean, first_narrow_float };
  if (tensor.lanes != 1) {
    return ElementKind::opaque;
  }
  switch (tensor.type_code) {
  case signed_integer: return ElementKind::signed_integer;
  case unsigned_integer: return ElementKind::unsigned_integer;
  case floating: return ElementKind::floating;
  case bfloat: return ElementKind::brain_floating;
  case complex: return ElementKind::complex;
  case boolean: return ElementKind::boolean;
  default: return tensor.type_code >= first_narrow_float ? ElementKind::floating : ElementKind::opaque;
  }
}

} // namespace orchestrate::runtime::dlpack
