// A fill is a host array that the function writes, such as a name or a list of devices. The caller
// either passes the memory, or leaves it out and gets the content back. Only links.cpp includes this.
#pragma once

#include "call.h"

namespace orchestrate::runtime {

/// The caller passed memory, which must be long enough.
inline bool Call::check_fill(int i) {
  const Parameter& parameter = parameters_[i];
  if ((parameter.flags & flag::size_call) && arguments_[i].region.size == unknown_size && parameter.count < 0) {
    return true; // there is no size to check and no counter to set, so the size function is not called
  }
  if (arguments_[i].region.size == unknown_size && parameter.count >= 0 &&
      (parameters_[parameter.count].flags & flag::hidden)) {
    return true; // the counter is a result, which the caller cannot give
  }
  uint64_t length = 0;
  const uint64_t count_unit = fill_count_unit(i);
  return measure_fill(i, length) && check_length(i, length * count_unit, parameter.unit / count_unit);
}

/// The caller left the memory out.
inline bool Call::supply_fill(int i) {
  const Parameter& parameter = parameters_[i];
  Argument& argument = arguments_[i];
  uint64_t length = 0;
  if (!measure_fill(i, length)) {
    return false;
  }
  argument.capacity = static_cast<Py_ssize_t>(length);
  if (argument.capacity < 0) {
    return raise_error(PyExc_ValueError, "its length cannot be %zd", argument.capacity);
  }
  hide_counters(parameter);
  if (parameter.scalar == Scalar::record || module_.table->too_small) {
    unfinished_ |= bit(i);
  }

  if (parameter.scalar == Scalar::record) {
    argument.structs = scratch_.keep(module_.new_structs(parameter.type, argument.capacity));
    if (!retain(i, argument.structs)) {
      return false;
    }
    slots_[i].pointer = block_of(argument.structs).data;
  } else {
    // The extra element takes a terminator that the length does not count.
    slots_[i].pointer = allocate(i, length + 1, parameter.unit);
    if (!slots_[i].pointer) {
      return false;
    }
    if (module_.is_classic() && (parameter.flags & flag::as_text)) {
      memset(slots_[i].pointer, ' ', length); // as NVIDIA's modules leave the unused part
    }
  }
  // A function that takes its count by pointer may refuse an array with a count of zero.
  if (length == 0 && parameter.count >= 0 && parameters_[parameter.count].role != Role::value) {
    slots_[i].pointer = nullptr;
  }
  return true;
}

/// Finds the number of elements that a fill must hold, and sees that its counter, if any, says the same.
inline bool Call::measure_fill(int i, uint64_t& length) {
  const int counter = parameters_[i].count;
  // Fills may share a counter, and then the first of them has set it.
  if (is_given(counter) || (counted_ & bit(counter))) {
    length = count_in(counter) / fill_count_unit(i);
    return true;
  }
  if (!choose_fill_length(i, length)) {
    return false;
  }
  return counter < 0 || set_count(counter, length * fill_count_unit(i));
}

/// What one item adds to a fill's counters.
inline uint64_t Call::fill_count_unit(int i) const {
  return parameters_[i].flags & flag::counts_bytes ? parameters_[i].unit : 1;
}

/// Whether the runtime chose this count, and supplied all the memory that it counts.
inline bool Call::can_grow(int counter) const {
  if (counter < 0 || is_given(counter)) {
    return false;
  }
  for (int i = 0; i < function_.parameter_count; ++i) {
    if (parameters_[i].count == counter && !omitted(i)) {
      return false;
    }
  }
  return true;
}

/// A list can grow between the call that measures it and the one that fills it.
inline bool Call::retry_with_more_room(void* result) {
  constexpr int most_tries = 8;
  const tables::Lowpp& table = *module_.table;
  if (!table.too_small || !checks_status(function_) || module_.is_classic()) {
    return true;
  }
  const int64_t too_small = Evaluator(parameters_, slots_).value_of(steps(table.too_small));
  for (int tries = 0; tries < most_tries && module_.status_in(result) == too_small; ++tries) {
    uint64_t grown = 0;
    for (int i = 0; i < function_.parameter_count; ++i) {
      const int counter = parameters_[i].count;
      if (parameters_[i].role != Role::fill || !can_grow(counter)) {
        continue;
      }
      const uint64_t asked = count_in(counter) / fill_count_unit(i);
      const uint64_t had = arguments_[i].capacity;
      const uint64_t room = 2 * (asked > had ? asked : had) + 1;
      if ((!(grown & bit(counter)) && !set_count(counter, room * fill_count_unit(i))) || !supply_fill(i)) {
        return false;
      }
      grown |= bit(counter);
    }
    if (!grown) {
      return true;
    }
    if (!invoke(callable_.index, slots_, result)) {
      return false;
    }
  }
  return true;
}

/// With no count to go by, the length comes from the first of these that there is: a size function,
/// the caller's memory, the recipe's capacity, and the function itself.
inline bool Call::choose_fill_length(int i, uint64_t& length) {
  const Parameter& parameter = parameters_[i];
  if (parameter.flags & flag::size_call) {
    return ask_size_function(parameter.size_function, length);
  }
  if (parameter.count >= 0 && !omitted(i)) {
    if (!slots_[i].pointer) {
      length = 0;
      return true;
    }
    if (arguments_[i].region.size == unknown_size) {
      return require_count(parameter.count);
    }
    length = arguments_[i].region.content_size / parameter.unit;
    return true;
  }
  if (parameter.length > 0) {
    length = parameter.length;
    return true;
  }
  if (!query_counts()) {
    return false;
  }
  length = count_in(parameter.count) / fill_count_unit(i);
  return true;
}

/// A size function takes this function's leading arguments, and then a pointer to an integer. The
/// generator has checked that, and that its result is no struct.
inline bool Call::ask_size_function(uint32_t index, uint64_t& length) {
  const tables::Function& size_function = module_.table->functions[index];
  const int leading = size_function.parameter_count - 1;
  Slot slots[tables::most_parameters];
  memcpy(slots, slots_, leading * sizeof(Slot));
  length = 0; // the function may write a narrower integer
  slots[leading].pointer = &length;
  Slot result;
  return invoke(index, slots, &result) && module_.check_status(size_function, &result);
}

/// Bytes or a list, as long as the caller asked for.
inline PyObject* Call::classic_fill_to_python(int i) {
  const Parameter& parameter = parameters_[i];
  const Argument& argument = arguments_[i];
  if (parameter.flags & (flag::as_text | flag::as_bytes)) {
    return PyBytes_FromStringAndSize(static_cast<const char*>(slots_[i].pointer), argument.capacity);
  }
  return parameter.scalar == Scalar::record ? PySequence_List(argument.structs)
                                            : list_to_python(i, parameter.scalar, argument.capacity);
}

/// A str, bytes, array of structs or list, cut to what the function says that it wrote.
inline PyObject* Call::fill_to_python(int i) {
  const Parameter& parameter = parameters_[i];
  Py_ssize_t length = arguments_[i].capacity;
  const int counter = parameter.written >= 0 ? parameter.written : parameter.count;
  if (counter >= 0 && parameters_[counter].role != Role::value && slots_[counter].pointer) {
    // Some functions tell how many there are, even if that is more than they had room for.
    const uint64_t written = count_in(counter) / fill_count_unit(i);
    if (written < static_cast<uint64_t>(length)) {
      length = static_cast<Py_ssize_t>(written);
    }
  }

  const char* const memory = static_cast<const char*>(slots_[i].pointer);
  if (parameter.flags & flag::as_text) {
    return from_text(memory, memory ? strnlen(memory, length) : 0);
  }
  if (parameter.flags & flag::as_bytes) {
    return PyBytes_FromStringAndSize(memory, length);
  }
  if (parameter.scalar == Scalar::record) {
    return PySequence_GetSlice(arguments_[i].structs, 0, length);
  }
  return list_to_python(i, parameter.scalar, without_padding(i, parameter.scalar, length));
}

} // namespace orchestrate::runtime
