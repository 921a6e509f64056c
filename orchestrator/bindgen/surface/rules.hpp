#pragma once

#include "manifest/recipe.hpp"

#include <map>
#include <set>

namespace orchestrate::model {

/// Tracks which parts of a recipe fit something, so that none is ignored silently.
class Usage {
public:
  /// `what` must fit at least once. `complaint` is the error if it never does.
  void expect(const Rule& rule, const Location& location, const std::string& what, std::string complaint);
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

/// Finds the rules for a declaration: patterns in the order written, then exact names.
template <typename RuleType> class RuleIndex {
public:
  RuleIndex(const std::vector<RuleType>& rules, Usage& usage, const Strings& all_names, std::string_view kind)
      : usage_(usage) {
    const std::set<std::string> names(all_names.begin(), all_names.end());
    for (const auto& rule : rules) {
      for (const auto& alternative : split(rule.pattern, "|")) {
        const bool exact = !has_wildcard(alternative);
        if (exact) {
          exact_.emplace(alternative, &rule);
        } else {
          patterns_.emplace_back(alternative, &rule);
        }
        const bool suggest = exact && !rule.optional && !names.contains(alternative);
        usage.expect(rule, rule.location, alternative,
                     "no " + std::string(kind) + " in the headers matches '" + alternative + "'" +
                         (suggest ? did_you_mean(alternative, all_names) : ""));
      }
    }
  }

  /// `names` are all that the declaration goes by.
  std::vector<const RuleType*> find(const Strings& names) const {
    std::vector<const RuleType*> found;
    const auto take = [&](const std::string& alternative, const RuleType* rule) {
      usage_.mark(rule->location, alternative);
      std::erase(found, rule);
      found.push_back(rule);
    };
    for (const auto& entry : patterns_) {
      if (std::ranges::any_of(names, [&](const auto& name) { return matches(entry.first, name); })) {
        take(entry.first, entry.second);
      }
    }
    for (const auto& name : names) {
      for (auto [entry, end] = exact_.equal_range(name); entry != end; ++entry) {
        take(name, entry->second);
      }
    }
    return found;
  }

private:
  Usage& usage_;
  std::vector<std::pair<std::string, const RuleType*>> patterns_;
  std::multimap<std::string, const RuleType*> exact_;
};

/// The last value that the rules give for a text key.
template <typename RuleType, typename Owner>
std::string last_of(const std::vector<const RuleType*>& rules, std::string Owner::* key) {
  std::string value;
  for (const auto* rule : rules) {
    if (!(rule->*key).empty()) {
      value = rule->*key;
    }
  }
  return value;
}

} // namespace orchestrate::model
