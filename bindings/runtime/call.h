// One call of a lowpp function, in any form. direct.h has a shorter way for the commonest forms.
#pragma once

#include "formulas.h"
#include "lowpp.h"
#include "memory.h"

namespace orchestrate::runtime {

/// Keeps a device current for this thread while it lives, once it has entered one.
class DeviceScope {
public:
  DeviceScope() = default;
  DeviceScope(const DeviceScope&) = delete;
  ~DeviceScope() {
    if (ORCHESTRATE_UNLIKELY(has_switched_)) {
      leave();
    }
  }
  bool enter(int device);

private:
  static void leave();
  bool has_switched_ = false;
};

/// A call goes through five steps:
///  1. Bind: match Python's arguments to the C parameters.
///  2. Convert each argument into its slot, or supply one that was left out.
///  3. Link the parameters that depend on others: check an array against its length, or size an output.
///  4. Invoke the function, finish what it left in temporary memory, and check its status.
///  5. Collect the result and the outputs that were supplied.
///
/// Throughout, `i` is the position of a C parameter. A *counter* is a parameter that holds another's
/// length or size, by value or behind a pointer.
class Call {
public:
  // NOLINTNEXTLINE(*-member-init): only the entries in use are written, each before it is read
  explicit Call(Callable& callable)
      : callable_(callable), module_(*callable.module), function_(*callable.function),
        parameters_(callable.parameters) {}

  /// Takes a vectorcall's arguments: `count` by position, then one for each name in `keywords`, a tuple or null.
  PyObject* run(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);

private:
  struct Argument {
    /// What the caller passed, or null.
    PyObject* given;
    /// Storage for a value that the function reaches through a pointer.
    Slot value;
    /// The memory behind a pointer. Only its size is set for a bare address.
    Region region;
    /// The layout of an array with gaps, borrowed from the scratch. Set only with a `length_formula`.
    PyObject* layout;
    /// The items that there is room for in the memory supplied for a fill or an attribute.
    Py_ssize_t capacity;
    /// The structs supplied for an output, a fill or an attribute, borrowed from the scratch.
    PyObject* structs;
    /// What holds the memory that was supplied, if that outlives the call. Borrowed from `retained_`.
    PyObject* lasting_owner;
    /// The type of an attribute's value: its scalar, its class or None, and its size, or 0 if unknown.
    Scalar attribute_scalar;
    PyObject* attribute_class;
    uint32_t attribute_unit;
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
  bool convert_text(PyObject* object, Slot& slot);
  bool convert_callback(int i);
  bool convert_reference(int i);
  bool convert_count_pointer(int i);
  bool leaves_out(int i) const;
  void* struct_bytes(const Parameter& parameter, PyObject* object);
  /// Puts the function's and the parameter's name before the pending error's message. Returns null.
  PyObject* blame(int i);

  // pointers.h: the caller's own memory, and copies of sequences.
  bool convert_pointer(int i);
  bool pass_region(int i);
  bool fills_bytes(int i) const;
  bool receives_pointer(int i) const;
  bool pass_struct(int i);
  bool give_spare_room(int i);
  bool convert_array(int i);
  bool can_pass_as_is(int i);
  bool copy_sequence(int i);
  bool store_element(const Parameter& parameter, PyObject* item, char* memory);
  bool finish_pointer(int i);
  bool write_back(int i);

  // lifetimes.h: memory that outlives the call.
  /// Zeroed memory that lasts as long as the library uses the parameter.
  char* allocate(int i, size_t count, size_t unit, size_t alignment = scalar_alignment);
  /// Keeps an object, which may be null after a failure, as long as the library uses the parameter.
  bool retain(int i, PyObject* object);
  bool settle_lifetimes(uint64_t released_handle);
  uint64_t first_argument() const;
  uint64_t handle_of_call() const;
  PyObject* lasting_to_python(int i, const char* memory, Scalar scalar);

  // checks.cpp: whether the caller's memory is what the function needs.
  bool check_memory(int i);
  bool check_element(int i, Element wanted);
  bool check_place(int i, Place wanted);
  bool check_extent(int i, uint32_t unit);
  bool check_length(int i, uint64_t length, uint32_t unit);
  PyObject* footprint(const Step* step, uint32_t unit);
  Element element_of(int i) const;
  Place place_of(int i);
  /// Returns the parameter at fault, or -1.
  int imply_counts();
  bool imply_count(int i, int counter);
  int implied_counter(int i) const;

  // numbers.h: Python numbers for pointers to one value.
  bool store_number(int i);
  bool supply_number(int i);
  bool require_host_mode(int i);
  PyObject* number_to_python(int i);

  // streams.cpp: where a function that takes a stream does its work.
  /// Returns the parameter at fault, or -1.
  int settle_stream(DeviceScope& scope);
  bool has_array_in(int i, Place place) const;
  bool use_current_stream(int stream, DeviceScope& scope);

  // links.cpp: arguments that depend on others.
  /// Returns the parameter at fault, or -1.
  int link_all();
  bool link(int i);
  bool finish(void* result);
  PyObject* linked_to_python(int i);
  PyObject* view_to_python(int i);
  PyObject* list_to_python(int i, Scalar scalar, Py_ssize_t length);
  PyObject* item_to_python(int i, const char* memory, Scalar scalar);
  Py_ssize_t without_padding(int i, Scalar scalar, Py_ssize_t length) const;
  bool set_count(int counter, uint64_t count);
  bool require_count(int counter);
  bool query_counts();

  // fills.h: host arrays that the function writes.
  bool check_fill(int i);
  bool supply_fill(int i);
  bool measure_fill(int i, uint64_t& length);
  bool choose_fill_length(int i, uint64_t& length);
  uint64_t fill_count_unit(int i) const;
  bool retry_with_more_room(void* result);
  bool can_grow(int counter) const;
  bool ask_size_function(uint32_t index, uint64_t& length);
  PyObject* fill_to_python(int i);
  PyObject* classic_fill_to_python(int i);

  // attributes.h: values whose type depends on a key.
  bool link_attribute(int i);
  bool attribute_is_memory(int i) const;
  bool find_attribute_type(int i, const char* helper);
  bool link_attribute_memory(int i);
  bool supply_attribute(int i);
  bool store_attribute(int i);
  bool use_attribute_structs(int i, PyObject* structs);
  bool allocate_attribute(int i, uint64_t size);
  bool set_attribute_size(int i, uint64_t size);
  uint64_t attribute_count_unit(int i) const;
  uint64_t attribute_bytes_in(int i, int counter) const;
  PyObject* attribute_to_python(int i);

  /// What a counter holds now. A negative count comes out huge, and so fails any check of a length.
  uint64_t count_in(int counter) const { return integer_in(parameters_[counter], slots_[counter]); }
  const Step* steps(tables::Formula formula) const { return module_.table->steps + formula; }
  bool omitted(int i) const { return !arguments_[i].given; }
  /// False for -1, which is no parameter.
  bool is_given(int i) const { return i >= 0 && arguments_[i].given; }
  const char* name_of(int i) const { return module_.text(parameters_[i].name); }
  /// Python gets no counts beside a value that shows its own length, except in a classic tuple.
  void hide_counters(const Parameter& parameter) {
    if (!returns_tuple(function_)) {
      returned_ &= ~(bit(parameter.count) | bit(parameter.written));
    }
  }
  /// The set of one parameter, or for -1 the empty set.
  static uint64_t bit(int i) { return i < 0 ? 0 : uint64_t{1} << i; }

  // A set must not be empty to have a first.
  static int first_of(uint64_t set) { return __builtin_ctzll(set); }
  static uint64_t without_first(uint64_t set) { return set & (set - 1); }

  Callable& callable_;
  Module& module_;
  const tables::Function& function_;
  const Parameter* const parameters_;
  /// The sets of parameters that have work left in step 3, and in step 4.
  uint64_t unlinked_ = 0;
  uint64_t unfinished_ = 0;
  /// The set of counters that the caller left out, and that arrays may tell.
  uint64_t uncounted_ = 0;
  /// The set of pointers that were given a Python number.
  uint64_t numbers_ = 0;
  /// A list of `(parameter's ending function, object)`, borrowed from the scratch, or null.
  PyObject* retained_ = nullptr;
  /// What the library said of its scalars, or `pointer_mode` until it is asked.
  Place scalar_place_ = Place::pointer_mode;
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
