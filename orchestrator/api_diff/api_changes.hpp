#pragma once

#include "support/text.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

struct ApiChange {
  std::string library;
  /// "function", "struct", "field", "enum", "enumerator", "constant", "typedef", "exception" or "library".
  std::string kind;
  /// As in C. A field or enumerator is "owner.member".
  std::string name;
  /// "added", "removed", or the property that changed.
  std::string change;
  std::string before;
  std::string after;
  bool breaks_python = false;
  /// In their source, or in the modules that they have compiled.
  bool breaks_cimport = false;
};

/// Compares the `libraries` of two `Api`s.
std::vector<ApiChange> compare_apis(const nlohmann::json& before, const nlohmann::json& after);

} // namespace orchestrate
