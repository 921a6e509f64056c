// Memory that lasts for one call. memory.cpp defines the functions.
#pragma once

#include "utils.h"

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
  Py_buffer* export_buffer(PyObject* object, int flags);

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

} // namespace orchestrate::runtime
