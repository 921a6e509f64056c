#pragma once

#include "rules/context.hpp"

namespace orchestrate::rules {

/// What generated modules take from the runtime.
struct Runtime {
  static constexpr const char* include_folder = "generated/include";
  /// The headers there that generated sources include.
  std::vector<Input> headers;
  /// Linked into each of them. It finds the rest of the runtime at import.
  OutputPath entry_object;
};

/// Builds `_internal/utils`, the module that interprets every library's tables, and publishes its Python half.
Runtime add_runtime(Context& context);

} // namespace orchestrate::rules
