// Guesses what a function's pointers are for, from names and types alone. A pointer followed by a count
// is taken for a buffer. A pointer to a pointer, or any in a function that answers a question, is taken for an output.

#include "bindgen/propose/pointer_rules.hpp"

#include "support/quote.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

/// What the guesses go by. The default stands for the parameter after the last, and fits none of them.
struct ParameterClues {
  std::string name;
  /// With every typedef resolved.
  std::string type;
  bool is_integer = false;
  bool is_raw_pointer = false;
  bool is_writable = false;

  bool is_count() const { return is_integer && matches("n|*size*|*count*|*len*|num*|*bytes*", lower(name)); }
  bool points_to_length() const {
    return is_writable && matches("*int [*]|*long [*]", type) && matches("*size*|*len*", lower(name));
  }
  bool points_to_bytes() const { return matches("void [*]|*char [*]", type); }
  bool points_to_pointer() const { return matches("* [*]*[*]", type); }
  bool points_to_array_or_function() const { return type.find_first_of("[(") != std::string::npos; }
};

ParameterClues clues_of(const nlohmann::json& parameters, size_t index) {
  if (index >= parameters.size()) {
    return {};
  }
  const nlohmann::json& parameter = parameters[index];
  return {.name = parameter["c_name"],
          .type = parameter["resolved_type"],
          .is_integer = matches("*int*", parameter["scalar"]),
          .is_raw_pointer = parameter["raw"],
          .is_writable = parameter["writable"]};
}

/// The TOML items under each key of one function's rule.
struct GuessedKeys {
  Strings arrays;
  Strings buffers;
  Strings reads;
  Strings returns;
  Strings updates;

  Strings as_toml() const {
    Strings keys;
    const auto add_table = [&](const char* key, const Strings& items) {
      if (!items.empty()) {
        keys.push_back(fmt::format("{} = {{ {} }}", key, join(items, ", ")));
      }
    };
    const auto add_list = [&](const char* key, const Strings& items) {
      if (!items.empty()) {
        keys.push_back(fmt::format("{} = [{}]", key, join(items, ", ")));
      }
    };
    add_table("arrays", arrays);
    add_table("buffers", buffers);
    add_list("reads", reads);
    add_list("returns", returns);
    add_list("updates", updates);
    return keys;
  }
};

} // namespace

Strings guess_pointer_rules(const std::string& c_name, const nlohmann::json& parameters) {
  const bool destroys = matches("*destroy*|*free*|*release*|*close*", lower(c_name));
  const bool answers = matches("*get*|*query*|*count*|*size*|*version*", lower(c_name));
  GuessedKeys keys;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const ParameterClues pointer = clues_of(parameters, i);
    if (!pointer.is_raw_pointer) {
      continue;
    }
    const ParameterClues next = clues_of(parameters, i + 1);
    const std::string counted_by_next = fmt::format("{} = {}", pointer.name, quote(next.name));
    if (pointer.points_to_bytes() && next.points_to_length()) {
      keys.buffers.push_back(counted_by_next);
      keys.updates.push_back(quote(next.name));
      ++i; // The length is a raw pointer too, and now has its rule.
    } else if (next.is_count()) {
      Strings& key = pointer.type == "const char **" ? keys.arrays : keys.buffers;
      key.push_back(counted_by_next);
    } else if (pointer.is_writable && pointer.points_to_pointer()) {
      Strings& key = destroys ? keys.reads : keys.returns;
      key.push_back(quote(pointer.name));
    } else if (pointer.is_writable && answers && !pointer.points_to_bytes() && !pointer.points_to_array_or_function()) {
      keys.returns.push_back(quote(pointer.name));
    }
  }
  return keys.as_toml();
}

} // namespace orchestrate
