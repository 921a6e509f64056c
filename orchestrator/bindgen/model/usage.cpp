// Finds the parts of a recipe that fit nothing.

#include "bindgen/model/usage.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

std::string identify(const Location& location, const std::string& what) {
  return fmt::format("{}: {}", location.key, what);
}

} // namespace

void Usage::expect(const Rule& rule, const Location& location, const std::string& what, std::string complaint) {
  expected_.try_emplace(identify(location, what),
                        Part{.location = location, .complaint = std::move(complaint), .optional = rule.optional});
}

void Usage::mark(const Location& location, const std::string& what) { marked_.insert(identify(location, what)); }

Strings Usage::finish() const {
  Strings unused;
  for (const auto& [name, part] : expected_) {
    if (marked_.contains(name)) {
      continue;
    }
    if (!part.optional) {
      part.location.fail(part.complaint +
                         "\nIf the rule is for another version of the library, add `optional = true` to it.");
    }
    unused.push_back(name);
  }
  return unused;
}

} // namespace orchestrate::model
