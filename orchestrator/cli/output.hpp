#pragma once

#include "support/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate::cli {

using nlohmann::json;

inline void print_json(const json& document) {
  fmt::print("{}\n", document.dump(2, ' ', false, json::error_handler_t::replace));
}

inline void print_path(const std::string& path, bool as_json) {
  if (as_json) {
    print_json({{"path", path}});
  } else {
    fmt::print("{}\n", path);
  }
}

/// Prints rows with their columns aligned.
inline void print_table(const std::vector<Strings>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      fmt::print("{:<{}}", row[i], i + 1 < row.size() ? widths[i] + 2 : 0);
    }
    fmt::print("\n");
  }
}

} // namespace orchestrate::cli
