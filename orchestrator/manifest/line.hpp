#pragma once

#include "support/text.hpp"

#include <optional>

namespace orchestrate {

/// A CUDA major, and those of its releases that a build may use.
struct Line {
  static constexpr int oldest_major = 12;
  /// Majors and minors have at most two digits.
  static constexpr int last_major = 99;
  static constexpr int any_minor = 99;

  int major = 0;
  int least_minor = 0;
  int most_minor = any_minor;

  bool allows(int minor) const { return minor >= least_minor && minor <= most_minor; }
  bool is_range() const { return least_minor != most_minor && (least_minor > 0 || most_minor < any_minor); }

  /// "12", "12.9" or ">=12.4,<12.9". pip and conda read a range in this form too.
  std::string text() const;
};

/// Reads any of those forms. A range is cut to the major of its lower bound. Nothing if no release is left.
std::optional<Line> parse_line(std::string_view text);

/// Joins the `cuda-toolkit[...]` entries into one with a version, which pip resolves at once.
Strings pinned_requirements(const Strings& packages, const Line& line);

} // namespace orchestrate
