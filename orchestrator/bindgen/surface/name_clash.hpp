#pragma once

#include "support/error.hpp"

namespace orchestrate::surface {

/// Two declarations would have one Python name. A rule in `section` for `c_name` settles it.
struct NameClash : UsageError {
  NameClash(const std::string& message, std::string section, std::string c_name, std::string name)
      : UsageError("{}", message), section(std::move(section)), c_name(std::move(c_name)), name(std::move(name)) {}
  std::string section;
  std::string c_name;
  std::string name;
};

} // namespace orchestrate::surface
