#pragma once

#include "manifest/declaration_rules.hpp"

#include <map>
#include <set>

namespace orchestrate::model {

/// Tracks which parts of a recipe fit something, so that none is ignored silently. A part is known by the key
/// at `location` and by `what`, the name or pattern in it. Under a rule with a pattern, it need fit only one of
/// the declarations that the rule matches.
class Usage {
public:
  /// The part must fit at least once. The first `complaint` is the error if it never does.
  void expect(const Rule& rule, const Location& location, const std::string& what, std::string complaint);
  /// The part has fitted.
  void mark(const Location& location, const std::string& what);

  /// Fails for the first required part that fit nothing, and returns the optional ones.
  Strings finish() const;

private:
  struct Part {
    Location location;
    std::string complaint;
    bool optional = false;
  };
  std::map<std::string, Part> expected_;
  std::set<std::string> marked_;
};

} // namespace orchestrate::model
