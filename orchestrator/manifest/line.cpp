// Reads and writes release lines.

#include "manifest/line.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// Releases are numbered 100 * major + minor, so that a set of them is a range of numbers.
constexpr int minors_per_major = Line::any_minor + 1;

/// Both ends are included. The default is every release.
struct ReleaseRange {
  int first = 0;
  int last = (Line::last_major + 1) * minors_per_major;
};

/// "12.4" is one release, and "12" all of that major's.
std::optional<ReleaseRange> parse_version(const std::string& version) {
  if (!matches("[1-9][0-9]|[1-9][0-9].[0-9]|[1-9][0-9].[1-9][0-9]", version)) {
    return std::nullopt;
  }
  const Strings numbers = split(version, ".");
  const int start_of_major = std::stoi(numbers[0]) * minors_per_major;
  if (numbers.size() == 1) {
    return ReleaseRange{.first = start_of_major, .last = start_of_major + Line::any_minor};
  }
  const int release = start_of_major + std::stoi(numbers[1]);
  return ReleaseRange{.first = release, .last = release};
}

/// The releases that a clause such as ">=12.4" allows.
std::optional<ReleaseRange> parse_clause(const std::string& clause) {
  const std::string comparison = clause.substr(0, clause.find_first_not_of("<>="));
  const auto named = parse_version(clause.substr(comparison.size()));
  if (!named || comparison.empty() || comparison == "==") {
    return named;
  }
  if (comparison == ">=") {
    return ReleaseRange{.first = named->first};
  }
  if (comparison == ">") {
    return ReleaseRange{.first = named->last + 1};
  }
  if (comparison == "<=") {
    return ReleaseRange{.last = named->last};
  }
  if (comparison == "<") {
    return ReleaseRange{.last = named->first - 1};
  }
  return std::nullopt;
}

} // namespace

std::string Line::text() const {
  if (least_minor == most_minor) {
    return fmt::format("{}.{}", major, least_minor);
  }
  if (!is_range()) {
    return std::to_string(major);
  }
  if (most_minor == any_minor) {
    return fmt::format(">={}.{},<{}", major, least_minor, major + 1);
  }
  return fmt::format(">={0}.{1},<{0}.{2}", major, least_minor, most_minor + 1);
}

std::optional<Line> parse_line(std::string_view text) {
  ReleaseRange allowed;
  for (const auto& clause : split(replace_all(std::string(text), " ", ""), ",")) {
    const auto range = parse_clause(clause);
    if (!range) {
      return std::nullopt;
    }
    allowed.first = std::max(allowed.first, range->first);
    allowed.last = std::min(allowed.last, range->last);
  }
  const int major = allowed.first / minors_per_major;
  if (major < Line::oldest_major || major > Line::last_major || allowed.last < allowed.first) {
    return std::nullopt;
  }
  const int start_of_major = major * minors_per_major;
  return Line{.major = major,
              .least_minor = allowed.first - start_of_major,
              .most_minor = std::min(allowed.last - start_of_major, Line::any_minor)};
}

Strings pinned_requirements(const Strings& packages, const Line& line) {
  Strings requirements;
  Strings extras;
  for (const auto& package : packages) {
    if (package.starts_with("cuda-toolkit[") && package.ends_with(']')) {
      append_unique(extras, split(package, "[]")[1]);
    } else {
      append_unique(requirements, package);
    }
  }
  if (!extras.empty()) {
    const std::string versions = line.is_range() ? line.text() : "==" + line.text() + ".*";
    requirements.push_back(fmt::format("cuda-toolkit[{}]{}", join(extras, ","), versions));
  }
  return requirements;
}

} // namespace orchestrate
