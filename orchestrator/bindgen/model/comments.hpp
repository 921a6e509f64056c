#pragma once

#include "support/text.hpp"

/// Header comments, as plain text.
namespace orchestrate::model {

struct ParameterDoc {
  enum class Direction { unstated, in, out, in_out };

  std::string name;
  std::string text;
  /// From a tag such as `[in]` or `OUT`, which is not in the text.
  Direction direction = Direction::unstated;

  bool operator==(const ParameterDoc&) const = default;
};

struct Doc {
  std::string brief;
  std::string details;
  std::vector<ParameterDoc> parameters;
};

/// Reads a Doxygen comment. The result is valid UTF-8 with no control character but line breaks.
Doc read_comment(std::string_view comment);

/// Reads a comment that stands beside the parameter of that name.
ParameterDoc read_parameter_comment(const std::string& name, std::string_view comment);

/// Reads what a function's plain comment says of a parameter, on a line such as `OUT name : text`.
ParameterDoc find_line_about(const std::string& name, std::string_view comment);

} // namespace orchestrate::model
