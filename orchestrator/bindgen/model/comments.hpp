#pragma once

#include "support/text.hpp"

/// Header comments, as plain text.
namespace orchestrate::model {

struct ParameterDoc {
  std::string name;
  std::string text;

  bool operator==(const ParameterDoc&) const = default;
};

struct Doc {
  std::string brief;
  std::string details;
  std::vector<ParameterDoc> parameters;
};

/// Reads a Doxygen comment. The result is valid UTF-8 with no control character but line breaks.
Doc read_comment(std::string_view comment);

} // namespace orchestrate::model
