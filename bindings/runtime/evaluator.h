// The arithmetic of formulas. Only checks.cpp includes this.
#pragma once

#include "formulas.h"

namespace orchestrate::runtime {

// NOLINTBEGIN(misc-definitions-in-headers): one source includes this, and direct.cpp calls into it

const Step* Evaluator::chosen(const Step* step) {
  while (step->operation == Operation::choose) {
    const Step* const condition = first_operand(step);
    step = value_of(condition) != 0 ? next_operand(condition) : next_operand(next_operand(condition));
  }
  return step;
}

int64_t Evaluator::compute(const Step* step) {
  if (step->operation == Operation::choose) {
    return value_of(chosen(step));
  }
  const int64_t first = value_of(first_operand(step));
  const Step* const second = next_operand(first_operand(step));
  switch (step->operation) {
  case Operation::vector: {
    // BLAS walks the same elements from their other end when the increment is negative.
    const int64_t increment = value_of(second);
    return span(first, increment < 0 ? negated(increment) : increment, 1);
  }
  case Operation::matrix: return span(value_of(second), value_of(next_operand(second)), first);
  case Operation::batch: return span(first, value_of(second), value_of(next_operand(second)));
  case Operation::negate: return negated(first);
  case Operation::absolute: return first < 0 ? negated(first) : first;
  case Operation::complement: return ~first;
  case Operation::logical_not: return first == 0 ? 1 : 0;
  case Operation::logical_and: return first != 0 && value_of(second) != 0 ? 1 : 0;
  case Operation::logical_or: return first != 0 || value_of(second) != 0 ? 1 : 0;
  default: return combine(step->operation, first, value_of(second));
  }
}

int64_t Evaluator::negated(int64_t value) { return combine(Operation::subtract, 0, value); }

/// From the start of the first of `count` runs of `each` elements to the end of the last.
int64_t Evaluator::span(int64_t count, int64_t stride, int64_t each) {
  int64_t length = 0;
  if (count > 0 && each > 0 &&
      (__builtin_mul_overflow(count - 1, stride, &length) || length < 0 ||
       __builtin_add_overflow(length, each, &length))) {
    is_sound_ = false;
  }
  return length;
}

int64_t Evaluator::combine(Operation operation, int64_t left, int64_t right) {
  constexpr int64_t widest_shift = 62;
  const bool cannot_divide = right == 0 || (left == INT64_MIN && right == -1);
  const bool cannot_shift = right < 0 || right > widest_shift;
  int64_t result = 0;
  bool failed = false;
  switch (operation) {
  case Operation::add: failed = __builtin_add_overflow(left, right, &result); break;
  case Operation::subtract: failed = __builtin_sub_overflow(left, right, &result); break;
  case Operation::multiply: failed = __builtin_mul_overflow(left, right, &result); break;
  case Operation::divide:
    failed = cannot_divide;
    result = failed ? 0 : left / right;
    break;
  case Operation::remainder:
    failed = cannot_divide;
    result = failed ? 0 : left % right;
    break;
  case Operation::shift_left:
    failed = cannot_shift || __builtin_mul_overflow(left, int64_t{1} << right, &result);
    break;
  case Operation::shift_right:
    failed = cannot_shift;
    result = failed ? 0 : left >> right;
    break;
  case Operation::bit_and: return left & right;
  case Operation::bit_or: return left | right;
  case Operation::bit_xor: return left ^ right;
  case Operation::less: return static_cast<int64_t>(left < right);
  case Operation::less_or_equal: return static_cast<int64_t>(left <= right);
  case Operation::greater: return static_cast<int64_t>(left > right);
  case Operation::greater_or_equal: return static_cast<int64_t>(left >= right);
  case Operation::equal: return static_cast<int64_t>(left == right);
  case Operation::unequal: return static_cast<int64_t>(left != right);
  case Operation::minimum: return left < right ? left : right;
  case Operation::maximum: return left > right ? left : right;
  default: failed = true;
  }
  is_sound_ = is_sound_ && !failed;
  return result;
}

// NOLINTEND(misc-definitions-in-headers)

} // namespace orchestrate::runtime
