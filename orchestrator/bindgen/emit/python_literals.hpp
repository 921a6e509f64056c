#pragma once

#include "support/text.hpp"

/// Values as Python source.
namespace orchestrate::emit {

/// A list of strings.
std::string python_list(const Strings& items);
const char* python_bool(bool value);

} // namespace orchestrate::emit
