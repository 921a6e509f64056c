// Guesses a library's prefix, status type and handles.

#include "bindgen/propose/library_keys.hpp"

#include "bindgen/model/evidence.hpp"
#include "bindgen/model/words.hpp"
#include "bindgen/propose/outputs.hpp"
#include "support/os/files.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <map>

namespace orchestrate::propose {
namespace {

/// The first word that is not yet in `prefix`, with all before it.
std::string one_word_further(const std::string& name, const std::string& prefix) {
  const size_t start = name.find_first_not_of('_', prefix.size());
  const Strings words = start == std::string::npos ? Strings() : model::words_of(name.substr(start));
  return words.size() > 1 ? name.substr(0, start + words.front().size()) : "";
}

bool most_start_with(const Strings& names, const std::string& prefix) {
  const auto has_it = [&](const std::string& name) { return model::without_prefix(name, {prefix}) != name; };
  return 2 * std::ranges::count_if(names, has_it) > std::ssize(names);
}

/// The prefix with one more word, if more than half of the names have that.
std::string longer_prefix(const Strings& names, const std::string& prefix) {
  std::map<std::string, size_t> counts;
  for (const auto& name : names) {
    if (name.starts_with(prefix)) {
      ++counts[one_word_further(name, prefix)];
    }
  }
  const auto is_majority = [&](const auto& entry) { return 2 * entry.second > names.size(); };
  const auto found = std::ranges::find_if(counts, is_majority);
  return found == counts.end() ? "" : found->first;
}

/// The header's own functions, unless it is an umbrella. It may include a library whose names are shorter.
Strings names_to_go_by(const c::Declarations& declarations, const std::string& header_stem) {
  Strings all;
  Strings own;
  for (const c::Function& function : declarations.functions) {
    if (function.problem.empty() && !function.name.starts_with('_')) {
      all.push_back(function.name);
      if (fs::path(function.file).stem() == header_stem) {
        own.push_back(function.name);
      }
    }
  }
  return own.size() > 2 ? own : all;
}

bool has_success_member(const c::Enum& declaration) {
  return std::ranges::any_of(declaration.members, [](const c::Enumerator& member) {
    return member.value == "0" && matches("*success*|*ok|*no_error|*noerror|*error_none|*err_none", lower(member.name));
  });
}

/// It takes a status, and returns a string or writes one through its second parameter.
bool describes_status(const model::Function& function, const std::string& status_type) {
  const std::vector<c::Parameter>& parameters = function.declaration->parameters;
  const auto is_string = [](const c::Type& type) { return model::scalar_of(type) == model::Scalar::string; };
  if (parameters.empty() || parameters[0].type->name != status_type) {
    return false;
  }
  return parameters.size() == 1
             ? is_string(*function.declaration->result)
             : parameters.size() == 2 && parameters[1].type->is_pointer() && is_string(*parameters[1].type->inner);
}

/// One that only gives the status's name is the last resort.
std::string guess_message_function(const model::Library& library, const std::string& status_type) {
  const auto rank = [](const std::string& name) {
    return name_has_any(name, "message|description") ? 3 : name_has_any(name, "name") ? 1 : 2;
  };
  std::string best;
  for (const model::Function& function : library.functions) {
    if (describes_status(function, status_type) && (best.empty() || rank(function.name) > rank(best))) {
      best = function.name;
    }
  }
  return best;
}

} // namespace

std::string guess_prefix(const c::Declarations& declarations, const std::string& header_stem) {
  const Strings functions = names_to_go_by(declarations, header_stem);
  Strings types;
  for (const c::TypeRef& type : declarations.typedefs) {
    types.push_back(type->alias);
  }
  const std::string stem = lower(replace_all(header_stem, "_", ""));
  std::string prefix = longer_prefix(functions, "");
  while (!prefix.empty()) {
    const std::string longer = longer_prefix(functions, prefix);
    const bool is_in_stem = stem.starts_with(lower(replace_all(longer, "_", "")));
    const auto has_it = [&](const std::string& name) { return name.starts_with(longer); };
    const bool is_in_types =
        types.size() > 1 && most_start_with(types, longer) && std::ranges::all_of(functions, has_it);
    if (longer.empty() || !(is_in_stem || is_in_types)) {
      break;
    }
    prefix = longer;
  }
  // Most of nvshmem.h's functions start with "nvshmemx".
  const auto starts_with_stem = [&](const std::string& name) {
    return model::without_prefix(name, {header_stem}) != name;
  };
  const bool overshoots = prefix.size() > header_stem.size() && prefix.starts_with(header_stem) &&
                          model::without_prefix(prefix + "_x", {header_stem}) == prefix + "_x";
  return overshoots && std::ranges::any_of(functions, starts_with_stem) ? header_stem : prefix;
}

std::optional<Entry> guess_status(const model::Library& library) {
  std::map<const c::Declaration*, size_t> functions_returning;
  for (const model::Function& function : library.functions) {
    ++functions_returning[function.result.type];
  }
  const c::Enum* best = nullptr;
  size_t best_count = 0;
  for (const model::Enum& candidate : library.enums) {
    const size_t count = functions_returning[candidate.declaration];
    if (count > best_count && has_success_member(*candidate.declaration)) {
      best = candidate.declaration;
      best_count = count;
    }
  }
  if (!best) {
    return std::nullopt;
  }
  std::string keys = "type = " + quote(best->name);
  if (const std::string message = guess_message_function(library, best->name); !message.empty()) {
    keys += ", message = " + quote(message);
  }
  return Entry{.key = "status",
               .value = "{ " + keys + " }",
               .evidence = fmt::format("{} of {} functions return it, and its 0 is named as success", best_count,
                                       library.functions.size())};
}

std::optional<Entry> guess_handles(const model::Library& library) {
  Strings handles;
  for (const model::Function& function : library.functions) {
    for (const model::Parameter& parameter : function.parameters) {
      const c::Type* const made = parameter.type->is_pointer() ? parameter.type->inner.get() : nullptr;
      if (made && made->aliased && made->is_pointer() && made->inner->is_void() && !made->is_const &&
          name_has_any(function.name, "create|new|open")) {
        append_unique(handles, made->alias);
      }
    }
  }
  if (handles.empty()) {
    return std::nullopt;
  }
  return Entry{.key = "handles", .value = list_of(handles), .evidence = "each is a void* that a function creates"};
}

} // namespace orchestrate::propose
