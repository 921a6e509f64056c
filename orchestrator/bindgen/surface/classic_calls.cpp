// The calling convention of cuda.bindings.driver, runtime and nvrtc, as rules over any library's model.

#include "bindgen/surface/classic_calls.hpp"

#include <map>

namespace orchestrate::surface {
namespace {

void leave_out(Parameter& parameter) { parameter.flags |= tables::parameter_flag::hidden; }

/// A count that the function reads and then writes is passed as a number. One that comes last may be left out, which
/// asks for the count alone.
void make_count_an_update(Function& function, const Parameter& fill) {
  const size_t position = fill.length_parameter.value_or(0);
  Parameter& count = function.parameters[position];
  count.role = Role::update;
  count.flags = tables::parameter_flag::writable;
  if (position + 1 == function.parameters.size() && fill.facts->stated_length == 0 && fill.is_hidden()) {
    count.flags |= tables::parameter_flag::optional;
  }
}

/// Characters go into the caller's own buffer, unless a number tells how many there are.
void settle_fill(Function& function, Parameter& fill) {
  const bool has_count_behind_pointer =
      fill.length_parameter && function.parameters[*fill.length_parameter].role != Role::value;
  const bool holds_characters = fill.facts->contents != model::Parameter::Contents::items;
  if (!holds_characters || !(fill.facts->size_function || has_count_behind_pointer)) {
    leave_out(fill);
  }
  if (has_count_behind_pointer) {
    make_count_an_update(function, fill);
  }
}

} // namespace

void make_classic(Function& function, bool library_has_status) {
  namespace flag = tables::parameter_flag;
  function.returns_tuple = true;
  function.raises = function.facts->returns_status;
  function.leads_with_success = library_has_status && !function.raises;
  for (Parameter& parameter : function.parameters) {
    parameter.flags &= ~(flag::optional | flag::scalar_result | flag::current_stream);
    if (parameter.role == Role::output || (parameter.role == Role::attribute && parameter.has(flag::writable))) {
      leave_out(parameter);
    }
  }
  for (Parameter& parameter : function.parameters) {
    if (parameter.role == Role::fill) {
      settle_fill(function, parameter);
    }
  }
}

std::string classic_parameter_name(const std::string& name) {
  static const std::map<std::string, std::string> changed = {
      {"bytes", "numbytes"}, {"format", "pformat"}, {"input", "input_"}, {"len", "length"}, {"type", "typename"}};
  const auto found = changed.find(name);
  return found == changed.end() ? name : found->second;
}

} // namespace orchestrate::surface
