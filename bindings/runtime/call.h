// One call of a lowpp function, in any form.
#pragma once

#include "lowpp.h"
#include "memory.h"

namespace orchestrate::runtime {

using tables::Parameter;
using tables::Role;
namespace flag = tables::parameter_flag;

class Call {
public:
  // NOLINTNEXTLINE(*-member-init): only the entries in use are written, each before it is read
  explicit Call(const Callable& callable)
      : module_(*callable.module), function_(*callable.function), parameters_(callable.parameters),
        index_(callable.index) {}

  PyObject* run(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);

private:
  struct Argument {
    /// What the caller passed, or null.
    PyObject* given;
    /// Storage for a value that the function reaches through a pointer.
    Slot value;
    /// The bytes behind a pointer, if known.
    Py_ssize_t size;
    /// The structs made for an output, borrowed from the scratch.
    PyObject* made;
    /// The type of an attribute's value, and whether it is a list.
    Scalar attribute_scalar;
    bool attribute_is_list;
  };

  // call.cpp: the common path.
  bool bind(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);
  /// Calls the function at `index` with the present slots.
  bool invoke(uint32_t index, const Slot* slots, void* result);
  PyObject* collect(const void* result);

  // arguments.cpp: one argument at a time.
  bool bind_by_rule(PyObject* const* arguments, Py_ssize_t count, PyObject* keywords);
  bool convert(int i);
  bool convert_pointer(int i);
  bool convert_array(int i);
  bool supply(int i);
  bool check_struct_type(const Parameter& parameter, PyObject* object);
  const void* struct_bytes(const Parameter& parameter, PyObject* object);
  /// Puts the function's and the parameter's name before the pending error's message.
  PyObject* blame(int i);

  // links.cpp: arguments that depend on others.
  bool link(int i);
  bool check_length(int i, uint64_t length);
  bool prepare_fill(int i);
  bool measure(int i, uint64_t& length);
  bool prepare_attribute(int i);
  void query();
  uint64_t count_in(int i) const;
  bool require_count(int i);
  bool set_count(int i, uint64_t count);
  PyObject* linked_result(int i);

  bool omitted(int i) const { return !arguments_[i].given; }
  static uint64_t bit(int i) { return i < 0 ? 0 : uint64_t{1} << i; }

  Module& module_;
  const tables::Function& function_;
  const Parameter* const parameters_;
  const uint32_t index_;
  /// Sets of parameters: those whose values are returned, and the counts that have been supplied.
  uint64_t returned_ = 0;
  uint64_t counted_ = 0;
  Slot slots_[tables::most_parameters];
  Argument arguments_[tables::most_parameters];
  Scratch scratch_;
};

} // namespace orchestrate::runtime
