#include "bindgen/propose/proposal.hpp"

#include "bindgen/surface/naming.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

using nlohmann::json;

/// The enum that most functions return, if one of its members means success.
std::string guess_status(const json& description) {
  std::map<std::string, size_t> counts;
  for (const auto& function : description["functions"]) {
    ++counts[function["result"]];
  }
  std::string best;
  for (const auto& candidate : description["enums"].items()) {
    for (const auto& member : candidate.value()["members"].items()) {
      const bool means_success =
          member.value()["value"] == 0 && matches("*success*|*ok|*no_error|*none", lower(member.key()));
      if (means_success && counts[candidate.key()] > counts[best]) {
        best = candidate.key();
      }
    }
  }
  return best;
}

std::string guess_message(const json& functions, const std::string& status) {
  std::string found;
  for (const auto& function : functions.items()) {
    const json& parameters = function.value()["parameters"];
    if (function.value()["result"] == "const char *" && parameters.size() == 1 &&
        parameters[0]["resolved_type"] == status && (found.empty() || lower(found).ends_with("name"))) {
      found = function.key();
    }
  }
  return found;
}

/// The keys for one function. A pointer followed by a count is taken for a buffer, and a last or
/// handle pointer for an output.
Strings guess_annotations(const std::string& c_name, const json& parameters) {
  const bool destroys = matches("*destroy*|*free*|*release*|*close*", lower(c_name));
  const bool answers = matches("*get*|*query*|*count*|*size*|*version*", lower(c_name));
  const auto is_length_pointer = [&](size_t i) {
    return i < parameters.size() && parameters[i]["writable"] &&
           matches("*int [*]|*long [*]", parameters[i]["resolved_type"]) &&
           matches("*size*|*len*", lower(parameters[i]["c_name"]));
  };
  std::map<std::string, Strings> keys;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const std::string name = parameters[i]["c_name"];
    const std::string type = parameters[i]["resolved_type"];
    const std::string next =
        i + 1 < parameters.size() && matches("*int*", parameters[i + 1]["scalar"]) ? parameters[i + 1]["c_name"] : "";
    const bool counted = matches("n|*size*|*count*|*len*|num*|*bytes*", lower(next));
    if (!parameters[i]["raw"]) {
      continue;
    }
    if (is_length_pointer(i + 1) && matches("void [*]|*char [*]", type)) {
      keys["buffers"].push_back(fmt::format("{} = {}", name, parameters[i + 1]["c_name"].dump()));
      keys["updates"].push_back(parameters[++i]["c_name"].dump());
    } else if (counted && type == "const char **") {
      keys["arrays"].push_back(fmt::format("{} = {}", name, quote(next)));
    } else if (counted) {
      keys["buffers"].push_back(fmt::format("{} = {}", name, quote(next)));
    } else if (parameters[i]["writable"] && matches("* [*]*[*]", type)) {
      keys[destroys ? "reads" : "returns"].push_back(quote(name));
    } else if (parameters[i]["writable"] && answers && !matches("void [*]|*char [*]|*[[(]*", type)) {
      keys["returns"].push_back(quote(name));
    }
  }
  Strings lines;
  for (const auto& [key, items] : keys) {
    lines.push_back(fmt::format(fmt::runtime(key == "arrays" || key == "buffers" ? "{} = {{ {} }}" : "{} = [{}]"), key,
                                join(items, ", ")));
  }
  return lines;
}

} // namespace

std::string guess_prefix(const json& functions) {
  std::map<std::string, size_t> counts;
  for (const auto& function : functions.items()) {
    const Strings words = split(model::snake_case(function.key()), "_");
    if (words.size() > 1 && !function.key().starts_with('_')) {
      ++counts[function.key().substr(0, words[0].size())];
    }
  }
  const auto best = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return best != counts.end() && best->second * 2 > functions.size() ? best->first : "";
}

std::string propose_recipe(const std::string& library, const json& description, const std::string& stated_prefix,
                           const Renames& renames) {
  const json& functions = description["functions"];
  std::string text;
  if (const std::string prefix = stated_prefix.empty() ? guess_prefix(functions) : stated_prefix; !prefix.empty()) {
    text += fmt::format("prefix = {}{}\n", quote(prefix), stated_prefix.empty() ? "  # guess" : "");
  }
  if (const std::string status = guess_status(description); !status.empty()) {
    const std::string message = guess_message(functions, status);
    text += fmt::format("status = {{ type = {}{} }}  # guess\n", quote(status),
                        message.empty() ? "" : ", message = " + quote(message));
  }
  std::map<std::string, std::map<std::string, Strings>> rules;
  for (const auto& function : functions.items()) {
    if (Strings keys = guess_annotations(function.key(), function.value()["parameters"]); !keys.empty()) {
      rules["function"][function.key()] = std::move(keys);
    }
  }
  for (const auto& [section, names] : renames) {
    for (const auto& [c_name, name] : names) {
      rules[section][c_name].push_back("name = " + quote(name));
    }
  }
  for (const auto& [section, entries] : rules) {
    text += section != "function"
                ? "\n"
                : "\n# Check each guess: `returns` is right only where the function writes one value to host memory.\n";
    text += fmt::format("[tool.orchestrate.library.{}.{}]\n", library, section);
    for (const auto& [c_name, keys] : entries) {
      text += fmt::format("{} = {{ {} }}  # guess\n", c_name, join(keys, ", "));
    }
  }
  return text;
}

} // namespace orchestrate
