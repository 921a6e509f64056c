// The short way through a call whose arguments are plain numbers, addresses and tensors, as most are.
#pragma once

#include "scalars.h"

namespace orchestrate::runtime {

/// A function's tables, digested once so that a call does little but follow them.
struct DirectCall {
  static constexpr int most_values = 8;

  /// An argument that the caller passes.
  struct Input {
    /// Its position among the C function's parameters.
    uint8_t slot;
    Scalar scalar;
    bool takes_none;
    bool takes_handle;
    /// Whether an array can be checked here, with no question to the library.
    bool takes_array;
    /// Whether it also takes a kernel's arguments as a tuple. At most one input does.
    bool takes_kernel_tuple;
  };

  /// The C result, or an output that the function writes through a pointer.
  struct Value {
    /// For an output: its position among the C function's parameters.
    uint8_t slot;
    Scalar scalar;
    /// The definition of its enum, or -1.
    int32_t type;
    /// For an int32 or uint32 that is no enum: turns the 32 bits, extended by their sign, into the value.
    /// One path with no branch then serves both types. Otherwise 0.
    int64_t word_mask;
  };

  /// The function's entry in the loader's table, which is null until it is resolved.
  void* const* address;
  tables::Thunk thunk;
  /// A call succeeded if `(result & status_mask) == success`; if not, the module judges the status.
  /// Both are 0 for a result that is no status, so that every result passes.
  uint64_t status_mask;
  uint64_t success;
  /// For the classic style: the tuple of the library's success alone, made at the first call, or else null.
  PyObject* success_alone;
  /// Its item.
  PyObject* success_status;
  bool releases_gil;
  uint8_t input_count;
  /// `values[0]` is the C result and the rest are outputs. Python gets those from `first_returned` on:
  /// that is 0 if it gets the result, and otherwise 1.
  uint8_t first_returned;
  uint8_t value_count;
  Value values[most_values];
  Input inputs[tables::most_parameters];
};

struct Callable;

/// Fills in `callable.direct`, which starts zeroed, and returns the function that Python is to call.
PyCFunction choose_entry(Callable& callable);

} // namespace orchestrate::runtime
