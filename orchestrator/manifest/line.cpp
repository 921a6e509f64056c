#include "manifest/line.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// A release is numbered 100 * major + minor.
constexpr int minors = Line::any_minor + 1;

} // namespace

std::string Line::text() const {
  if (!is_range()) {
    return least_minor == most_minor ? fmt::format("{}.{}", major, least_minor) : std::to_string(major);
  }
  return fmt::format(">={}.{},<{}", major, least_minor,
                     most_minor == any_minor ? std::to_string(major + 1) : fmt::format("{}.{}", major, most_minor + 1));
}

Strings pinned_requirements(const Strings& packages, const Line& line) {
  Strings requirements;
  Strings extras;
  for (const auto& package : packages) {
    const bool is_extra = package.starts_with("cuda-toolkit[") && package.ends_with(']');
    append_unique(is_extra ? extras : requirements, is_extra ? split(package, "[]")[1] : package);
  }
  if (!extras.empty()) {
    requirements.push_back(fmt::format("cuda-toolkit[{}]{}", join(extras, ","),
                                       line.is_range() ? line.text() : "==" + line.text() + ".*"));
  }
  return requirements;
}

std::optional<Line> parse_line(std::string_view text) {
  int least = 0;
  int most = 100 * minors;
  for (const auto& clause : split(replace_all(std::string(text), " ", ""), ",")) {
    const std::string comparison = clause.substr(0, clause.find_first_not_of("<>="));
    const std::string version = clause.substr(comparison.size());
    if (!contains(Strings{"", "==", ">=", ">", "<=", "<"}, comparison) ||
        !matches("[1-9][0-9]|[1-9][0-9].[0-9]|[1-9][0-9].[1-9][0-9]", version)) {
      return std::nullopt;
    }
    const bool has_minor = version.size() > 2;
    const int first = std::stoi(version) * minors + (has_minor ? std::stoi(version.substr(3)) : 0);
    const int last = has_minor ? first : first + Line::any_minor;
    least = std::max(least, comparison == ">" ? last + 1 : comparison.starts_with('<') ? 0 : first);
    most = std::min(most, comparison == "<" ? first - 1 : comparison.starts_with('>') ? most : last);
  }
  const int major = least / minors;
  if (major < 12 || major > 99 || most < least) {
    return std::nullopt;
  }
  return Line{major, least % minors, std::min(most - major * minors, Line::any_minor)};
}

} // namespace orchestrate
