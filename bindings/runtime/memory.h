// Python objects as the memory that C pointers point to.
#pragma once

#include "scalars.h"

namespace orchestrate::runtime {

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
  char* allocate(size_t count, size_t unit, size_t alignment = 16);
  /// Takes over a reference, which may be null after a failure, and returns it borrowed.
  PyObject* keep(PyObject* object);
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
  PyObject* kept_ = nullptr;
  size_t used_ = 0;
  alignas(16) char local_[2048];
};

inline constexpr Py_ssize_t unknown_size = -1;

struct Region {
  void* address = nullptr;
  /// In bytes. A bare address has an unknown size; None has 0.
  Py_ssize_t size = unknown_size;
  bool readonly = false;
  bool on_device = false;
};

/// Takes an address, None, a buffer, a struct, or an array with `__cuda_array_interface__` or DLPack.
bool to_region(PyObject* object, Scratch& scratch, Region& region);

/// Takes a str, bytes or path, and refuses an embedded NUL.
bool to_text(PyObject* object, Scratch& scratch, Slot& slot);

/// Copies each argument, and returns an array of pointers to the copies that ends in null.
void* pack_kernel_arguments(PyObject* sequence, Scratch& scratch);

extern PyMethodDef memory_functions[];

} // namespace orchestrate::runtime
