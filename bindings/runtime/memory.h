// Python objects as the memory that C pointers point to.
#pragma once

#include "scalars.h"

namespace orchestrate::runtime {

/// Enough for any number, and for CUDA's vector types.
inline constexpr size_t scalar_alignment = 16;
/// The most that a struct is taken to need where its class is not consulted.
inline constexpr size_t struct_alignment = 128;

/// Holds temporary memory, buffer exports and objects until a call has ended.
class Scratch {
public:
  Scratch() {} // NOLINT: zeroing `local_` would tax every call
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    if (exports_ || kept_) {
      release();
    }
  }

  /// Zeroed. The alignment is a power of two.
  char* allocate(size_t count, size_t unit, size_t alignment = scalar_alignment);
  /// Takes over a reference, which may be null after a failure, and returns it borrowed.
  PyObject* keep(PyObject* object);
  /// The object cannot be resized while the export lasts.
  Py_buffer* export_buffer(PyObject* object);

  /// Makes all later allocations live as long as `kept()`, not as this object.
  void avoid_stack() { used_ = sizeof local_; }
  PyObject* kept() const { return kept_; }

private:
  struct Export {
    Py_buffer view;
    Export* next;
  };
  void release();

  Export* exports_ = nullptr;
  /// A list, or null until something is kept.
  PyObject* kept_ = nullptr;
  size_t used_ = 0;
  /// Small allocations come from here, and larger ones from bytearrays in `kept_`.
  alignas(scalar_alignment) char local_[2048];
};

inline constexpr Py_ssize_t unknown_size = -1;

/// The memory that an object stands for.
struct Region {
  void* address = nullptr;
  /// In bytes. A bare address has an unknown size; None has 0.
  Py_ssize_t size = unknown_size;
  bool readonly = false;
  bool on_device = false;
};

/// Takes an address, None, a buffer, a struct, or an array with `__cuda_array_interface__` or DLPack.
/// `region` must be new.
bool to_region(PyObject* object, Scratch& scratch, Region& region);

/// The same, where only the address matters.
inline bool to_address(PyObject* object, Scratch& scratch, Slot& slot) {
  Region region;
  const bool found = to_region(object, scratch, region);
  slot.pointer = region.address;
  return found;
}

/// Takes a str, bytes or path, and refuses an embedded NUL.
bool to_text(PyObject* object, Scratch& scratch, Slot& slot);

/// The least that is stored for a kernel argument, padded with zeros. A scalar narrower than the
/// kernel's parameter then reads as zero-extended.
inline constexpr size_t least_kernel_argument_size = 16;

/// Copies each argument, and returns an array of pointers to the copies that ends in null.
void* pack_kernel_arguments(PyObject* sequence, Scratch& scratch);

/// For `_internal.utils`.
extern PyMethodDef memory_functions[];

} // namespace orchestrate::runtime
