#pragma once

#include "bindgen/model/library.hpp"

/// What a header says of a pointer parameter, in its comments, its name and its declarator.
namespace orchestrate::model {

struct Evidence {
  /// The comment on the parameter, as plain text with any direction in front, or "".
  std::string comment;
  /// From a tag such as `[out]`, or from words such as "Returned" and "on entry".
  ParameterDoc::Direction direction = ParameterDoc::Direction::unstated;
  bool is_tagged = false;
  /// It is declared with brackets, or called an array or a buffer.
  bool is_array = false;
  /// It is called a number or a size of something.
  bool is_quantity = false;
  /// The memory that it points to is, or may be, on the device.
  bool may_be_on_device = false;
  bool is_on_host = false;
  bool may_be_null = false;

  /// Whether the comment names that other parameter.
  bool mentions(const std::string& name) const;
  /// The start of the comment in quotes, for a message.
  std::string quoted() const;
};

Evidence evidence_for(const Function& function, size_t position);

/// Whether a pointer parameter points to a pointer, or to an integer whose type is named as an address or a handle.
bool holds_address(const Parameter& parameter);

/// Why the parameter cannot be one value on the host that the function only writes, or "" if nothing says so.
std::string objection_to_output(const Evidence& evidence);

/// The words of a C name, in lower case.
Strings words_of(const std::string& name);

} // namespace orchestrate::model
