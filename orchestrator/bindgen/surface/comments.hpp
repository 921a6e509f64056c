#pragma once

#include "bindgen/surface/model.hpp"

namespace orchestrate::model {

/// Reads a Doxygen comment. The result is valid UTF-8 with no control character but line breaks.
Doc read_comment(std::string_view comment);

} // namespace orchestrate::model
