// The rules that turn C names into Python names.

#include "bindgen/surface/naming.hpp"

#include <array>

namespace orchestrate::surface {
namespace {

using model::is_digit;
using model::is_lower;
using model::is_upper;

/// Every struct class has these.
constexpr std::array struct_attributes = {"ptr",         "nbytes",    "dtype",      "readonly", "from_ptr",
                                          "from_buffer", "from_data", "from_bytes", "self"};
/// Where the runtime keeps a struct's own facts. A field of such a name would be read in their place, or they in its.
constexpr std::array private_struct_attributes = {"_address", "_alignment", "_c_name", "_fields", "_kept",
                                                  "_layout",  "_number",    "_owner",  "_size",   "_usual_pointers"};
/// Python's enum keeps these for itself, and names that start with an underscore too.
constexpr std::array enum_attributes = {"name", "value", "mro"};

std::string unreserved(const std::string& name) { return is_python_keyword(name) ? name + "_" : name; }

/// Whether an enumerator's word begins at `at`. Names with underscores split only there.
bool starts_word(const std::string& name, size_t at) {
  if (at >= name.size()) {
    return false;
  }
  const bool after_lower = is_lower(name[at - 1]) && (is_upper(name[at]) || is_digit(name[at]));
  return name[at - 1] == '_' || (after_lower && is_lower(name[0]));
}

bool is_version_word(const std::string& word) { return word[0] == 'v' && is_number(word.substr(1)); }

bool is_in_capitals(const std::string& name) {
  return std::ranges::all_of(split(name, "_"),
                             [](const std::string& word) { return is_version_word(word) || upper(word) == word; });
}

/// "MEMCPY2D" gives "memcpy2D".
std::string lower_except_after_digits(const std::string& word) {
  std::string lowered = lower(word);
  for (size_t i = 1; i < word.size(); ++i) {
    if (is_digit(word[i - 1])) {
      lowered[i] = word[i];
    }
  }
  return lowered;
}

std::string without_type_suffix(const std::string& name) {
  return matches("?*_t|?*_st", name) ? name.substr(0, name.rfind('_')) : name;
}

} // namespace

bool Naming::can_name_member(const std::string& name) {
  return is_identifier(name) && !is_python_keyword(name) && !name.starts_with('_') && !contains(enum_attributes, name);
}

std::string Naming::function_name(const std::string& c_name) const {
  if (keeps_c_names) {
    return unreserved(c_name);
  }
  return unreserved(model::snake_case(model::respelled(model::without_prefix(c_name, prefixes), words)));
}

std::string Naming::parameter_name(const std::string& c_name) const {
  const std::string name = keeps_c_names ? c_name : model::snake_case(model::respelled(c_name, words));
  // Leading double underscores would be mangled in a class, and mean positional-only in a stub.
  const size_t start = name.starts_with("__") ? name.find_first_not_of('_') : 0;
  if (start == std::string::npos || is_digit(name[start])) {
    return "arg" + name;
  }
  return unreserved(name.substr(start));
}

std::string Naming::field_name(const std::string& c_name) const {
  std::string name = parameter_name(c_name);
  // A classic struct gives its address through `getPtr`, so a field can have `ptr`.
  if (keeps_c_names && matches("ptr|getPtr", name)) {
    return name == "ptr" ? name : name + "_";
  }
  if (contains(struct_attributes, name) || contains(private_struct_attributes, name)) {
    name += '_';
  }
  return name;
}

std::string Naming::class_name(const std::string& c_name) const {
  if (keeps_c_names) {
    return unreserved(c_name);
  }
  // The scanner names an unnamed type "<record>__<field>".
  if (const size_t field = c_name.rfind("__"); field != std::string::npos && field > 0) {
    return class_name(c_name.substr(0, field)) + Naming().class_name(c_name.substr(field + 2));
  }
  const bool all_capitals = is_in_capitals(c_name);
  std::string name;
  for (std::string word : split(model::without_prefix(without_type_suffix(c_name), prefixes), "_")) {
    if (is_version_word(word)) {
      name += "_" + word;
      continue;
    }
    if (all_capitals) {
      word = lower_except_after_digits(word);
    }
    name += upper(word.substr(0, 1)) + word.substr(1);
  }
  return unreserved(is_identifier(name) ? name : c_name);
}

std::string Naming::constant_name(const std::string& c_name) const {
  return unreserved(keeps_c_names ? c_name : model::without_prefix(c_name, prefixes));
}

std::string Naming::variable_name(const std::string& c_name) const {
  const std::string name = constant_name(c_name);
  return is_in_capitals(name) ? name : function_name(c_name);
}

std::string Naming::member_name(const std::string& c_name, const Strings& enum_prefixes) const {
  const auto prefix = std::ranges::find_if(enum_prefixes, [&](const std::string& candidate) {
    return !keeps_c_names && !candidate.empty() && c_name.starts_with(candidate) &&
           is_identifier(c_name.substr(candidate.size()));
  });
  std::string name = prefix == enum_prefixes.end() ? constant_name(c_name) : unreserved(c_name.substr(prefix->size()));
  if (name.starts_with('_')) {
    name.insert(0, "X");
  }
  if (contains(enum_attributes, name)) {
    name += '_';
  }
  return name;
}

std::string shared_prefix(const Strings& names) {
  if (names.empty()) {
    return {};
  }
  for (size_t end = names[0].size(); end-- > 1;) {
    const auto can_split_here = [&](const std::string& name) {
      return name.compare(0, end, names[0], 0, end) == 0 && starts_word(name, end) && !is_digit(name[end]) &&
             name[end] != '_';
    };
    if (std::ranges::all_of(names, can_split_here)) {
      return names[0].substr(0, end);
    }
  }
  return {};
}

} // namespace orchestrate::surface
