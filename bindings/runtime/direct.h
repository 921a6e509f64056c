// The short way through a call whose arguments are plain numbers and addresses, as most are.
#pragma once

#include "scalars.h"

namespace orchestrate::runtime {

/// A function's tables, digested once so that a call does little but follow them.
struct DirectPlan {
  static constexpr int most_values = 8;

  struct Input {
    uint8_t slot;
    Scalar scalar;
    bool takes_none;
  };
  /// The C result or an output.
  struct Value {
    uint8_t slot;
    Scalar scalar;
    int32_t type;
    /// For a plain 32-bit integer, the bits of its sign extension that count. Otherwise 0.
    int64_t word_mask;
  };

  void* const* address;
  tables::Thunk thunk;
  /// A result that has these bits is the usual success. No bit counts if it is no status.
  uint64_t status_mask;
  uint64_t success;
  bool releases_gil;
  uint8_t input_count;
  /// `values[0]` is the C result, and the returned ones are from `first_returned` to `value_count`.
  uint8_t first_returned;
  uint8_t value_count;
  Value values[most_values];
  Input inputs[tables::most_parameters];
};

struct Callable;

/// Fills in `callable.plan`, and returns the function that Python is to call. Any call that the
/// plan does not cover, and so every mistake, goes to `call_function`.
PyCFunction choose_entry(Callable& callable);

} // namespace orchestrate::runtime
