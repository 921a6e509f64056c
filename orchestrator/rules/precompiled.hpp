#pragma once

#include "rules/frameworks.hpp"

namespace orchestrate::rules {

/// Decides where a precompiled header pays, and adds one for each set of flags. One object serves a whole graph.
class PrecompiledHeaders {
public:
  explicit PrecompiledHeaders(Context& context) : context_(context) {}

  /// For a C++ source whose settings are complete, apart from macros that no header reads.
  void apply(const Target& target, const UsedFrameworks& frameworks, const std::string& source, Compile& compile);

private:
  bool is_repaid(const Target& target, const std::string& header) const;
  /// Does nothing if the store has no room for another of that size. `mib` is 0 for one that is too small to count.
  void use(const std::string& header, uint64_t mib, Compile& compile);

  Context& context_;
  uint64_t used_mib_ = 0;
};

} // namespace orchestrate::rules
