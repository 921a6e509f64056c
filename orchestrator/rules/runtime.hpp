#pragma once

#include "rules/context.hpp"
#include "rules/targets.hpp"

namespace orchestrate::rules {

/// What generated modules take from the runtime.
struct Runtime {
  static constexpr const char* include_folder = "generated/include";
  /// The headers there that generated sources include.
  std::vector<Input> headers;
  /// Linked into each of them. It finds the rest of the runtime at import.
  OutputPath entry_object;
  /// What code that imports the runtime must be compiled with.
  Strings defines;
};

/// Publishes the headers that modules include, and the Python files that every package needs. Where the project has a
/// use for it, also builds the module that interprets every library's tables, and publishes its Python half.
Runtime add_runtime(Context& context, const std::vector<Target>& targets);

} // namespace orchestrate::rules
