// Gathers the guessed rules, as lines of TOML.

#include "bindgen/propose/proposal.hpp"

#include "bindgen/propose/struct_rules.hpp"
#include "support/quote.hpp"

namespace orchestrate::propose {
namespace {

/// A pattern that only renames or releases the GIL has said nothing of a function's pointers.
bool has_rule_of_its_own(const model::Function& function) {
  return std::ranges::any_of(function.rules, [](const FunctionRule* rule) { return !has_wildcard(rule->pattern); }) ||
         std::ranges::any_of(function.parameters, [](const model::Parameter& each) { return each.annotation; });
}

/// The exception cannot describe itself unless the message is returned.
GuessedRule message_rule(const model::Function& function) {
  if (function.parameters.size() != 2) {
    return {};
  }
  const std::string& name = function.parameters.back().name;
  return {.keys = {"returns = " + list_of({name})}, .evidence = {name + ": it receives the words for a status"}};
}

} // namespace

std::string list_of(const Strings& items) {
  Strings quoted;
  std::ranges::transform(items, std::back_inserter(quoted), quote);
  return "[" + join(quoted, ", ") + "]";
}

Rules guess_rules(const model::Library& library, const Renames& renames) {
  std::map<std::string, std::map<std::string, GuessedRule>> guessed = {{"struct", guess_struct_rules(library)}};
  for (size_t i = 0; i < library.functions.size(); ++i) {
    const model::Function& function = library.functions[i];
    if (!has_rule_of_its_own(function)) {
      const bool gives_messages = library.status && library.status->message_function == i;
      guessed["function"][function.name] = gives_messages ? message_rule(function) : guess_function_rule(function);
    }
  }
  for (const auto& [section, names] : renames) {
    for (const auto& [c_name, name] : names) {
      GuessedRule& rule = guessed[section][c_name];
      rule.keys.push_back("name = " + quote(name));
      rule.evidence.emplace_back("another declaration has its name");
    }
  }

  Rules rules;
  for (const auto& [section, by_name] : guessed) {
    for (const auto& [name, rule] : by_name) {
      if (!rule.keys.empty()) {
        rules[section].push_back({.key = is_identifier(name) ? name : quote(name),
                                  .value = "{ " + join(rule.keys, ", ") + " }",
                                  .evidence = join(rule.evidence, "; ")});
      }
    }
  }
  return rules;
}

} // namespace orchestrate::propose
