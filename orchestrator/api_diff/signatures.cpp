// Spells and compares the signatures of described functions.

#include "api_diff/signatures.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

bool is_integer(const std::string& scalar) { return matches("int[1-9]*|uint[1-9]*", scalar); }

struct IntegerRange {
  bool is_signed = false;
  /// Without the sign's.
  int value_bits = 0;
};

IntegerRange range_of(const std::string& integer) {
  const bool is_signed = !integer.starts_with('u');
  const int bits = std::stoi(integer.substr(integer.find_first_of("123456789")));
  return {.is_signed = is_signed, .value_bits = is_signed ? bits - 1 : bits};
}

std::string python_type(const std::string& scalar, const std::string& class_name) {
  if (!class_name.empty()) {
    return class_name;
  }
  if (is_integer(scalar) || scalar == "intp") {
    return "int";
  }
  return scalar.starts_with("float") ? "float" : scalar;
}

bool is_required(const json& parameter) { return parameter.at("passed") == "always"; }

/// The parameters that a Python caller can give.
std::vector<json> python_parameters(const json& function) {
  std::vector<json> parameters;
  for (const auto& parameter : function.at("parameters")) {
    if (parameter.at("passed") != "never") {
      parameters.push_back(parameter);
    }
  }
  return parameters;
}

bool takes_the_same_arguments(const json& before, const json& after) {
  for (const char* key : {"name", "passed", "role"}) {
    if (before.at(key) != after.at(key)) {
      return false;
    }
  }
  // An enum parameter takes any int, so its class is free.
  const bool is_number = before.at("role") == "value" || before.at("role") == "reads";
  if (is_number) {
    return fits_within(before.at("scalar"), after.at("scalar"));
  }
  return before.at("scalar") == after.at("scalar") && before.at("class") == after.at("class");
}

/// The old parameters must come first and take what they took, and any new ones must be optional.
bool takes_the_same_calls(const json& before, const json& after) {
  const std::vector<json> old_ones = python_parameters(before);
  const std::vector<json> new_ones = python_parameters(after);
  const auto [old_rest, new_rest] = std::ranges::mismatch(old_ones, new_ones, takes_the_same_arguments);
  return old_rest == old_ones.end() && std::none_of(new_rest, new_ones.end(), is_required);
}

Strings returned_types(const json& function) {
  // The names of the parameters that are returned, and "(result)" for C's own result.
  const json& returned = function.at("returns");
  Strings types;
  if (contains(returned, "(result)")) {
    types.push_back(python_type(function.at("result_scalar"), function.at("result_class")));
  }
  for (const auto& parameter : function.at("parameters")) {
    if (contains(returned, parameter.at("name"))) {
      const std::string type = python_type(parameter.at("scalar"), parameter.at("class"));
      types.push_back(parameter.at("role") == "fill" ? type + "[]" : type);
    }
  }
  return types;
}

/// The most telling of a parameter's class, its scalar type and its role.
std::string shown_type(const json& parameter) {
  const std::string role = parameter.at("role");
  if (std::string class_name = text_of(parameter.at("class")); !class_name.empty()) {
    return class_name;
  }
  return role == "value" ? text_of(parameter.at("scalar")) : role;
}

} // namespace

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

bool fits_within(const std::string& narrow, const std::string& wide) {
  if (!is_integer(narrow) || !is_integer(wide)) {
    return narrow == wide || (narrow == "float32" && wide == "float64");
  }
  const IntegerRange from = range_of(narrow);
  const IntegerRange to = range_of(wide);
  return (to.is_signed || !from.is_signed) && from.value_bits <= to.value_bits;
}

bool keeps_python_calls(const json& before, const json& after) {
  return takes_the_same_calls(before, after) && returned_types(before) == returned_types(after);
}

std::string python_signature(const json& function) {
  Strings shown;
  for (const auto& parameter : python_parameters(function)) {
    shown.push_back(text_of(parameter.at("name")) + ": " + shown_type(parameter));
    if (!is_required(parameter)) {
      shown.back() += " = None";
    }
  }
  return fmt::format("({}) -> ({})", join(shown, ", "), join(returned_types(function), ", "));
}

std::string resolved_signature(const json& function) {
  Strings types;
  for (const auto& parameter : function.at("parameters")) {
    types.push_back(parameter.at("resolved_type"));
  }
  // A parameter that exists only in Python has no C type.
  std::erase(types, "");
  return fmt::format("{} ({})", text_of(function.at("result")), join(types, ", "));
}

} // namespace orchestrate
