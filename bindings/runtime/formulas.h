// Computes the formulas of a function's parameters, for the direct and the general call alike.
#pragma once

#include "scalars.h"
#include "signature.h"

namespace orchestrate::runtime {

using tables::Operation;
using tables::Step;

/// What an integer parameter holds, or points to. A null pointer counts nothing.
inline int64_t integer_in(const Parameter& parameter, const Slot& slot) {
  if (parameter.role == Role::value) {
    return slot.integer;
  }
  return slot.pointer ? load_integer(slot.pointer, counter_scalar(parameter)) : 0;
}

inline const Step* first_operand(const Step* step) { return step + 1; }
inline const Step* next_operand(const Step* operand) { return operand + operand->size; }

/// Computes formulas over one call's arguments.
class Evaluator {
public:
  Evaluator(const Parameter* parameters, const Slot* slots) : parameters_(parameters), slots_(slots) {}

  int64_t value_of(const Step* step) {
    if (step->operation == Operation::number) {
      return step->value;
    }
    return step->operation == Operation::parameter ? parameter(step->value) : compute(step);
  }

  /// The step that gives the value, past any `?:`.
  const Step* chosen(const Step* step);

  /// Whether no value so far overflowed, divided by zero, or stepped backwards from the start of the memory.
  bool is_sound() const { return is_sound_; }

private:
  int64_t parameter(int position) {
    const Parameter& row = parameters_[position];
    const int64_t value = integer_in(row, slots_[position]);
    if (ORCHESTRATE_UNLIKELY(value < 0) && counter_scalar(row) == Scalar::uint64) {
      is_sound_ = false;
    }
    return value;
  }

  int64_t compute(const Step* step);
  int64_t combine(Operation operation, int64_t left, int64_t right);
  int64_t negated(int64_t value);
  int64_t span(int64_t count, int64_t stride, int64_t each);

  const Parameter* parameters_;
  const Slot* slots_;
  bool is_sound_ = true;
};

/// The elements that a parameter's memory must hold. A count that is negative or unsound comes out huge.
inline uint64_t length_needed(const Parameter& parameter, const Step* steps, const Parameter* parameters,
                              const Slot* slots) {
  if (parameter.count >= 0) {
    return integer_in(parameters[parameter.count], slots[parameter.count]);
  }
  if (!parameter.length_formula) {
    return parameter.length;
  }
  Evaluator evaluator(parameters, slots);
  const int64_t length = evaluator.value_of(steps + parameter.length_formula);
  if (!evaluator.is_sound()) {
    return UINT64_MAX;
  }
  return length > 0 ? length : 0;
}

/// Whether `size` bytes hold `length` elements of `unit` bytes.
inline bool holds(Py_ssize_t size, uint64_t length, uint64_t unit) {
  uint64_t needed = 0;
  return !__builtin_mul_overflow(length, unit, &needed) && needed <= static_cast<uint64_t>(size);
}

} // namespace orchestrate::runtime
