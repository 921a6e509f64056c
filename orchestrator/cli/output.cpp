// The printing that several commands share.

#include "cli/output.hpp"

#include "support/log.hpp"

namespace orchestrate::cli {
namespace {

std::string show_duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.0f} ms", seconds * 1000) : fmt::format("{:.1f} s", seconds);
}

} // namespace

void print_json(const json& document) {
  // A path need not be UTF-8.
  fmt::print("{}\n", document.dump(2, ' ', false, json::error_handler_t::replace));
}

void print_path(const CommonOptions& common, const std::string& path) {
  if (common.json) {
    print_json({{"path", path}});
  } else {
    fmt::print("{}\n", path);
  }
}

void print_table(const std::vector<Strings>& rows) {
  constexpr size_t gap = 2;
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const auto& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      fmt::print("{:<{}}", row[i], widths[i] + gap);
    }
    fmt::print("{}\n", row.back());
  }
}

void summarise(const std::vector<Built>& builds) {
  for (const auto& built : builds) {
    std::ranges::for_each(built.warnings, log::warning);
    log::info(fmt::format("CUDA {}{}: {} ran, {} cached, {}", built.toolkit_version,
                          built.platform.is_native() ? "" : " for " + built.platform.name(), built.executed.size(),
                          built.cached, show_duration(built.seconds)));
  }
}

} // namespace orchestrate::cli
