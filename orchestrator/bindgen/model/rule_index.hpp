#pragma once

#include "bindgen/model/usage.hpp"

namespace orchestrate::model {

/// Finds the rules for a declaration: patterns in the order written, then exact names.
template <typename RuleType> class RuleIndex {
public:
  /// `section` is the key that holds the rules, and `all_names` are those that they could match.
  RuleIndex(const std::vector<RuleType>& rules, Usage& usage, const Strings& all_names, const std::string& section)
      : usage_(usage) {
    const std::set<std::string_view> known(all_names.begin(), all_names.end());
    for (const auto& rule : rules) {
      for (const auto& alternative : split(rule.pattern, "|")) {
        if (has_wildcard(alternative)) {
          patterns_.push_back({.pattern = alternative, .rule = &rule});
        } else {
          exact_.emplace(alternative, &rule);
        }
        std::string complaint = "no " + section + " in the headers matches '" + alternative + "'";
        // A suggestion is slow to find, so only a complaint that will be made gets one.
        if (!rule.optional && !has_wildcard(alternative) && !known.contains(alternative)) {
          complaint += did_you_mean(alternative, all_names);
        }
        usage.expect(rule, rule.location, alternative, std::move(complaint));
      }
    }
  }

  /// `names` are all that the declaration goes by. A rule that matches twice takes its later place.
  std::vector<const RuleType*> find(const Strings& names) const {
    std::vector<const RuleType*> found;
    const auto take = [&](const std::string& alternative, const RuleType* rule) {
      usage_.mark(rule->location, alternative);
      std::erase(found, rule);
      found.push_back(rule);
    };
    for (const auto& entry : patterns_) {
      if (std::ranges::any_of(names, [&](const auto& name) { return matches(entry.pattern, name); })) {
        take(entry.pattern, entry.rule);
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
  struct PatternRule {
    std::string pattern;
    const RuleType* rule;
  };

  Usage& usage_;
  std::vector<PatternRule> patterns_;
  std::multimap<std::string, const RuleType*> exact_;
};

/// The last value that the rules give for a text key, or "".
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
