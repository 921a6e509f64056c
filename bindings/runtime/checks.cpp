// Checks the caller's memory against what the function needs: its elements, its place and its length. Also works
// out the counts that the caller left to the arrays.

#include "call.h"
#include "evaluator.h"
#include "numbers.h"

namespace orchestrate::runtime {
namespace {

/// Put where the library is to write an answer. stand_in.py knows the runtime's own questions by it.
constexpr int32_t unanswered = INT32_MIN;

/// The size of an element whose type is not known. No length can be checked.
constexpr uint32_t unknown_unit = 0;

/// By the values of `cudaDataType`, which are part of CUDA's ABI. C's types for some have no kind.
Element element_of_data_type(int64_t data_type) {
  struct Row {
    ElementKind kind;
    uint8_t size;
  };
  constexpr Row unknown = {ElementKind::opaque, unknown_unit};
  const auto real = [](uint8_t size) constexpr { return Row{ElementKind::floating, size}; };
  const auto complex = [](uint8_t size) constexpr { return Row{ElementKind::complex, size}; };
  const auto integer = [](uint8_t size) constexpr { return Row{ElementKind::signed_integer, size}; };
  const auto natural = [](uint8_t size) constexpr { return Row{ElementKind::unsigned_integer, size}; };
  const auto pair = [](uint8_t size) constexpr { return Row{ElementKind::opaque, size}; };
  constexpr Row bfloat16 = {ElementKind::brain_floating, 2};
  // clang-format off
  static constexpr Row rows[] = {
      real(4),    real(8),    real(2),    integer(1), // R_32F R_64F R_16F R_8I
      complex(8), complex(16), complex(4), pair(2),   // C_32F C_64F C_16F C_8I
      natural(1), pair(2),    integer(4), pair(8),    // R_8U C_8U R_32I C_32I
      natural(4), pair(8),    bfloat16,   pair(4),    // R_32U C_32U R_16BF C_16BF
      unknown,    unknown,    unknown,    unknown,    // those of four bits
      integer(2), pair(4),    natural(2), pair(4),    // R_16I C_16I R_16U C_16U
      integer(8), pair(16),   natural(8), pair(16),   // R_64I C_64I R_64U C_64U
      real(1),    real(1),    real(1),                // R_8F_E4M3 R_8F_E5M2 R_8F_UE8M0
  };
  // clang-format on
  const Row row = static_cast<uint64_t>(data_type) < sizeof rows / sizeof(Row) ? rows[data_type] : unknown;
  return {row.kind, false, row.size};
}

bool raise_unsound() {
  return raise_error(PyExc_ValueError, "the length that it needs overflows, or a negative stride leads out of it");
}

} // namespace

/// The element that the function reads or writes there.
Element Call::element_of(int i) const {
  const Parameter& parameter = parameters_[i];
  if (!parameter.type_formula) {
    return {parameter.element, false, parameter.unit};
  }
  Evaluator evaluator(parameters_, slots_);
  const int64_t data_type = evaluator.value_of(steps(parameter.type_formula));
  return element_of_data_type(evaluator.is_sound() ? data_type : -1);
}

/// Where the function looks for the memory. A library that does not answer for its handle leaves it open.
Place Call::place_of(int i) {
  if (parameters_[i].place != Place::pointer_mode) {
    return parameters_[i].place;
  }
  if (scalar_place_ == Place::pointer_mode) {
    const tables::Lowpp& table = *module_.table;
    int32_t mode = unanswered;
    Slot question[2] = {slots_[0], {}};
    question[1].pointer = &mode;
    Slot result;
    // It only reads a field of the handle, so the GIL is kept.
    if (void* const address = resolve(*module_.library, table.pointer_mode_function)) {
      table.thunks[table.functions[table.pointer_mode_function].thunk](address, question, &result);
    } else {
      PyErr_Clear();
    }
    const Place answer = mode == table.host_pointer_mode ? Place::host : Place::device;
    scalar_place_ = mode == unanswered ? Place::anywhere : answer;
  }
  return scalar_place_;
}

/// For a pointer or an array that was given anything but an int, or was left out.
bool Call::check_memory(int i) {
  if (omitted(i)) {
    return supply_number(i);
  }
  if (numbers_ & bit(i)) {
    numbers_ &= ~bit(i);
    return store_number(i);
  }
  const Element wanted = element_of(i);
  if (!check_element(i, wanted)) {
    return false;
  }
  if (arguments_[i].region.size == unknown_size) {
    return true;
  }
  return check_place(i, place_of(i)) && (wanted.size == unknown_unit || check_extent(i, wanted.size));
}

bool Call::check_element(int i, Element wanted) {
  const Region& region = arguments_[i].region;
  const Element given = region.element;
  const Fit fit = fit_of(given, wanted);
  if (ORCHESTRATE_LIKELY(fit == Fit::fits) || region.size == 0) {
    return true;
  }
  if (fit == Fit::other_kind && (__atomic_load_n(&callable_.warned, __ATOMIC_RELAXED) & bit(i))) {
    return true;
  }
  const Ref difference(call_helper("_elements", "describe_difference", "((iIi)(iIi))", static_cast<int>(given.kind),
                                   given.size, given.is_swapped, static_cast<int>(wanted.kind), wanted.size, 0));
  if (!difference) {
    return false;
  }
  if (fit == Fit::misfit) {
    return raise_error(PyExc_TypeError, "%U", static_cast<PyObject*>(difference));
  }
  if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "%s() argument '%s': %U", module_.text(function_.name), name_of(i),
                       static_cast<PyObject*>(difference)) < 0) {
    return false;
  }
  __atomic_fetch_or(&callable_.warned, bit(i), __ATOMIC_RELAXED);
  return true;
}

bool Call::check_place(int i, Place wanted) {
  const Region& region = arguments_[i].region;
  if (wanted == Place::anywhere || region.place == Place::anywhere || region.place == wanted || region.size == 0) {
    return true;
  }
  // Pinned and managed memory serve both sides, and only the driver knows them.
  const char* const helper = wanted == Place::host ? "check_host_reaches" : "check_device_reaches";
  const int by_mode = parameters_[i].place == Place::pointer_mode ? 1 : 0;
  return Ref(call_helper("_places", helper, "(Ki)", region.address, by_mode)) != nullptr;
}

/// Checks the length that the recipe states. An array may have gaps where the function skips them.
bool Call::check_extent(int i, uint32_t unit) {
  const Parameter& parameter = parameters_[i];
  const Argument& argument = arguments_[i];
  const uint64_t length = length_needed(parameter, module_.table->steps, parameters_, slots_);
  if (ORCHESTRATE_LIKELY(holds(argument.region.contiguous_size, length, unit))) {
    return true;
  }
  // A negative stride has no length, but an array that runs backwards may still have every element.
  const bool is_unsound = parameter.length_formula && length == UINT64_MAX;
  if (parameter.length_formula && argument.layout && (is_unsound || holds(argument.region.size, length, unit))) {
    const Ref touched(footprint(steps(parameter.length_formula), unit));
    const Ref is_covered(
        touched ? call_helper("_layouts", "covers", "(OO)", argument.layout, static_cast<PyObject*>(touched))
                : nullptr);
    if (is_covered != Py_False) {
      return is_covered != nullptr;
    }
  }
  if (is_unsound) {
    return raise_unsound();
  }
  return check_length(i, length, unit);
}

/// The bytes that a formula stands for, as a list of `(count, stride in bytes)` with one entry for each axis.
PyObject* Call::footprint(const Step* step, uint32_t unit) {
  Evaluator evaluator(parameters_, slots_);
  step = evaluator.chosen(step);
  const Operation operation = step->operation;
  const bool has_strides =
      operation == Operation::vector || operation == Operation::matrix || operation == Operation::batch;
  const Step* const second = has_strides ? next_operand(first_operand(step)) : nullptr;
  const long long first_value = evaluator.value_of(has_strides ? first_operand(step) : step);
  const long long second_value = has_strides ? evaluator.value_of(second) : 0;
  const long long third_value = operation == Operation::matrix ? evaluator.value_of(next_operand(second)) : 0;
  if (!evaluator.is_sound()) {
    raise_unsound();
    return nullptr;
  }
  switch (operation) {
  case Operation::vector: return call_helper("_layouts", "vector", "(ILL)", unit, first_value, second_value);
  case Operation::matrix:
    return call_helper("_layouts", "matrix", "(ILLL)", unit, first_value, second_value, third_value);
  case Operation::batch:
    return call_helper("_layouts", "batch", "(ILLN)", unit, first_value, second_value,
                       footprint(next_operand(second), unit));
  default: return call_helper("_layouts", "vector", "(ILL)", unit, first_value, 1LL);
  }
}

/// Raises if the caller's memory is known not to start with `length` elements side by side.
bool Call::check_length(int i, uint64_t length, uint32_t unit) {
  const Parameter& parameter = parameters_[i];
  const Region& region = arguments_[i].region;
  if (region.size == unknown_size || holds(region.contiguous_size, length, unit)) {
    return true;
  }
  if (!region.is_dense() && (holds(region.size, length, unit) || holds(region.content_size, length, unit))) {
    return raise_error(PyExc_ValueError, "the array is not contiguous, and the function would reach memory that is "
                                         "no part of it; pass a contiguous copy, or the array's own strides");
  }
  const char* const elements = unit == 1 ? "bytes" : "items";
  const char* const needed = parameter.count >= 0 ? name_of(parameter.count) : "the length needed";
  // That is what NVIDIA's classic modules raise for a short list.
  PyObject* const kind = module_.is_classic() && parameter.role == Role::array ? PyExc_RuntimeError : PyExc_ValueError;
  return raise_error(kind, "it holds %zd %s, but %s is %lld", region.content_size / unit, elements, needed,
                     static_cast<long long>(length));
}

/// The counter that a parameter's memory can tell, or -1.
inline int Call::implied_counter(int i) const {
  const Parameter& parameter = parameters_[i];
  if ((parameter.role != Role::pointer && parameter.role != Role::array) || omitted(i)) {
    return -1;
  }
  const Step* const formula = steps(parameter.length_formula);
  if (formula->operation == Operation::vector && first_operand(formula)->operation == Operation::parameter) {
    return first_operand(formula)->value;
  }
  return parameter.count;
}

int Call::imply_counts() {
  // The set of arguments that would have told a count, but for being a bare address.
  uint64_t silent = 0;
  for (int i = 0; i < function_.parameter_count; ++i) {
    const int counter = implied_counter(i);
    if (!(uncounted_ & bit(counter)) || (numbers_ & bit(i)) || !slots_[i].pointer) {
      continue;
    }
    if (arguments_[i].region.size == unknown_size || element_of(i).size == unknown_unit) {
      silent |= bit(i);
    } else if (!imply_count(i, counter)) {
      return i;
    }
  }
  for (; silent; silent = without_first(silent)) {
    const int counter = implied_counter(first_of(silent));
    // A count behind a pointer is an output too, so zero is a fair start for it.
    if (!(counted_ & bit(counter)) && parameters_[counter].role == Role::value) {
      require_count(counter);
      return first_of(silent);
    }
  }
  return -1;
}

inline bool Call::imply_count(int i, int counter) {
  const Region& region = arguments_[i].region;
  const Element element = element_of(i);
  // A wrong element would give a wrong count, and with it a misleading complaint.
  if (!check_element(i, element)) {
    return false;
  }
  uint64_t count = region.content_size / element.size;
  // A dense array holds the gaps of a vector too. One with gaps of its own shows only the vector.
  if (const tables::Formula vector = parameters_[i].length_formula; vector && count > 0 && region.is_dense()) {
    const int64_t increment = Evaluator(parameters_, slots_).value_of(next_operand(first_operand(steps(vector))));
    if (increment == 0) {
      return raise_error(PyExc_TypeError, "its increment is 0, so '%s' must be given", name_of(counter));
    }
    count = 1 + (count - 1) / (increment < 0 ? -static_cast<uint64_t>(increment) : increment);
  }
  if ((counted_ & bit(counter)) && count != count_in(counter)) {
    return raise_error(PyExc_ValueError, "it makes '%s' %llu, and an earlier argument %llu; pass the count",
                       name_of(counter), static_cast<unsigned long long>(count),
                       static_cast<unsigned long long>(count_in(counter)));
  }
  return set_count(counter, count);
}

} // namespace orchestrate::runtime
