// Guesses a library's prefix and status type, and writes them as TOML with the rules for its functions.

#include "bindgen/propose/proposal.hpp"

#include "bindgen/model/words.hpp"
#include "bindgen/propose/pointer_rules.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

bool has_success_member(const json& enumeration) {
  for (const auto& member : enumeration["members"].items()) {
    if (member.value()["value"] == 0 && matches("*success*|*ok|*no_error|*none", lower(member.key()))) {
      return true;
    }
  }
  return false;
}

/// Of the enums with a member that means success, the one that most functions return, or "".
std::string guess_status_type(const json& description) {
  std::map<std::string, size_t> functions_returning;
  for (const auto& function : description["functions"]) {
    ++functions_returning[function["result"]];
  }
  std::string best;
  size_t best_count = 0;
  for (const auto& candidate : description["enums"].items()) {
    const size_t count = functions_returning[candidate.key()];
    if (count > best_count && has_success_member(candidate.value())) {
      best = candidate.key();
      best_count = count;
    }
  }
  return best;
}

/// A function from a status to a string, or "". One that only gives the status's name is the last resort.
std::string guess_message_function(const json& functions, const std::string& status_type) {
  std::string found;
  for (const auto& function : functions.items()) {
    const json& parameters = function.value()["parameters"];
    const bool describes_status = function.value()["result"] == "const char *" && parameters.size() == 1 &&
                                  parameters[0]["resolved_type"] == status_type;
    if (describes_status && (found.empty() || lower(found).ends_with("name"))) {
      found = function.key();
    }
  }
  return found;
}

std::string propose_prefix_key(const json& functions, const std::string& stated_prefix) {
  if (!stated_prefix.empty()) {
    return fmt::format("prefix = {}\n", quote(stated_prefix));
  }
  const std::string guessed = guess_prefix(functions);
  if (guessed.empty()) {
    return "";
  }
  return fmt::format("prefix = {}  # guess\n", quote(guessed));
}

std::string propose_status_key(const json& description) {
  const std::string type = guess_status_type(description);
  if (type.empty()) {
    return "";
  }
  std::string keys = "type = " + quote(type);
  if (const std::string message = guess_message_function(description["functions"], type); !message.empty()) {
    keys += ", message = " + quote(message);
  }
  return fmt::format("status = {{ {} }}  # guess\n", keys);
}

std::string propose_rule_tables(const std::string& library, const json& functions, const Renames& renames) {
  // By section and C name, the keys of each rule.
  std::map<std::string, std::map<std::string, Strings>> rules;
  for (const auto& function : functions.items()) {
    if (Strings keys = guess_pointer_rules(function.key(), function.value()["parameters"]); !keys.empty()) {
      rules["function"][function.key()] = std::move(keys);
    }
  }
  for (const auto& [section, names] : renames) {
    for (const auto& [c_name, name] : names) {
      rules[section][c_name].push_back("name = " + quote(name));
    }
  }

  std::string text;
  for (const auto& [section, entries] : rules) {
    text += "\n";
    if (section == "function") {
      text += "# Check each guess: `returns` is right only where the function writes one value to host memory.\n";
    }
    text += fmt::format("[tool.orchestrate.library.{}.{}]\n", library, section);
    for (const auto& [c_name, keys] : entries) {
      text += fmt::format("{} = {{ {} }}  # guess\n", c_name, join(keys, ", "));
    }
  }
  return text;
}

} // namespace

std::string guess_prefix(const json& functions) {
  std::map<std::string, size_t> counts;
  for (const auto& function : functions.items()) {
    const Strings words = split(model::snake_case(function.key()), "_");
    if (words.size() > 1 && !function.key().starts_with('_')) {
      // From the name itself, to keep its case.
      ++counts[function.key().substr(0, words[0].size())];
    }
  }
  for (const auto& [word, count] : counts) {
    if (count * 2 > functions.size()) {
      return word;
    }
  }
  return "";
}

std::string propose_recipe(const std::string& library, const json& description, const std::string& stated_prefix,
                           const Renames& renames) {
  const json& functions = description["functions"];
  return propose_prefix_key(functions, stated_prefix) + propose_status_key(description) +
         propose_rule_tables(library, functions, renames);
}

} // namespace orchestrate
