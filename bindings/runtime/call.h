// One call of a lowpp function, in any form. direct.h has a shorter way for the commonest forms.
#pragma once

#include "lowpp.h"
#include "memory.h"

namespace orchestrate::runtime {

/// A call goes through five steps:
///  1. Bind: match Python's arguments to the C parameters.
///  2. Convert each argument into its slot, or supply one that was left out.
///  3. Link the parameters that depend on others, such as a buffer and its length.
///  4. Invoke the function, and check its status.
///  5. Collect the result and the outputs that were supplied.
///
/// Throughout, `i` is the position of a C parameter. A *counter* is a parameter that holds another's
/// length or size, by value or behind a pointer.
class Call {
public:
  // NOLINTNEXTLINE(*-member-init): only the entries in use are written, each before it is read
  explicit Call(const Callable& callable)
      : module_(*callable.module), function_(*callable.function), parameters_(callable.parameters),
        index_(callable.index) {}

  /// Takes a vectorcall's arguments: `count` by position, then one for each name in `keywords`, a tuple or null.
  PyObject* run(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);

private:
  struct Argument {
    /// What the caller passed, or null.
    PyObject* given;
    /// Storage for a value that the function reaches through a pointer.
    Slot value;
    /// The bytes behind a pointer, or `unknown_size`.
    Py_ssize_t size;
    /// The items that there is room for in the memory supplied for a fill or an attribute.
    Py_ssize_t capacity;
    /// The structs supplied for an output or a fill, borrowed from the scratch.
    PyObject* structs;
    /// The type of an attribute's value, and whether it is a list.
    Scalar attribute_scalar;
    bool attribute_is_list;
  };

  // call.cpp: the five steps.
  bool bind(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);
  bool fill_slot(int i);
  /// Storage for the C result.
  void* allocate_result(Slot& small);
  /// Calls the function at `index` in the module's table.
  bool invoke(uint32_t index, const Slot* slots, void* result);
  PyObject* collect(const void* result);
  PyObject* collect_tuple(const void* result);
  PyObject* result_to_python(const void* result);
  PyObject* output_to_python(int i);

  // arguments.cpp: one argument at a time.
  bool bind_by_rule(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);
  int find_keyword(PyObject* keyword) const;
  bool supply(int i);
  bool convert(int i);
  bool convert_callback(int i);
  bool convert_pointer(int i);
  bool convert_array(int i);
  bool store_element(const Parameter& parameter, PyObject* item, char* memory);
  bool check_struct_type(const Parameter& parameter, PyObject* object);
  void* struct_bytes(const Parameter& parameter, PyObject* object);
  /// Puts the function's and the parameter's name before the pending error's message. Returns null.
  PyObject* blame(int i);

  // links.cpp: arguments that depend on others.
  bool link(int i);
  PyObject* linked_to_python(int i);
  PyObject* view_to_python(int i);
  PyObject* list_to_python(int i, Scalar scalar, Py_ssize_t length);
  bool check_length(int i, uint64_t length);
  uint64_t count_in(int counter) const;
  bool set_count(int counter, uint64_t count);
  bool require_count(int counter);
  bool query_counts();

  // fills.h: host arrays that the function writes.
  bool check_fill(int i);
  bool supply_fill(int i);
  bool measure_fill(int i, uint64_t& length);
  bool choose_fill_length(int i, uint64_t& length);
  bool ask_size_function(uint32_t index, uint64_t& length);
  PyObject* fill_to_python(int i);

  // attributes.h: values whose type depends on a key.
  bool link_attribute(int i);
  bool attribute_is_memory(int i) const;
  bool find_attribute_type(int i, const char* helper);
  bool link_attribute_memory(int i);
  bool supply_attribute(int i);
  bool store_attribute(int i);
  bool allocate_attribute(int i, uint64_t size);
  bool set_attribute_size(int i, uint64_t size);
  uint64_t attribute_count_unit(int i) const;
  uint64_t attribute_bytes_in(int i, int counter) const;
  PyObject* attribute_to_python(int i);

  bool omitted(int i) const { return !arguments_[i].given; }
  /// False for -1, which is no parameter.
  bool is_given(int i) const { return i >= 0 && arguments_[i].given; }
  const char* name_of(int i) const { return module_.text(parameters_[i].name); }
  /// Python gets no counts beside a value that shows its own length.
  void hide_counters(const Parameter& parameter) { returned_ &= ~(bit(parameter.count) | bit(parameter.written)); }
  /// The set of one parameter, or for -1 the empty set.
  static uint64_t bit(int i) { return i < 0 ? 0 : uint64_t{1} << i; }

  Module& module_;
  const tables::Function& function_;
  const Parameter* const parameters_;
  const uint32_t index_;
  /// The set of parameters whose values Python gets back.
  uint64_t returned_ = 0;
  /// The set of counters that the caller left out, and that have been given a count.
  uint64_t counted_ = 0;
  /// What the C function is passed.
  Slot slots_[tables::most_parameters];
  Argument arguments_[tables::most_parameters];
  Scratch scratch_;
};

} // namespace orchestrate::runtime
