// Spells function types as Cython does. A cimport compares the text byte for byte.

#include "bindgen/emit/cython.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

std::string cython_spelling(const Speller& speller, const c::Type& type, std::string declarator);

std::string cython_parameter(const Speller& speller, const c::Type& type) {
  return cython_spelling(speller, unqualified(type), "");
}

std::string cython_function(const Speller& speller, const c::Type& result, const Strings& parameters,
                            const std::string& declarator) {
  return cython_spelling(speller, unqualified(result),
                         fmt::format("{}({})", declarator, parameters.empty() ? "void" : join(parameters, ", ")));
}

/// Cython puts const after what it qualifies, and has its own name for long long.
std::string cython_spelling(const Speller& speller, const c::Type& type, std::string declarator) {
  const bool is_leaf = type.aliased || !type.inner;
  // An array's const is that of its elements.
  if (type.adds_const() && (is_leaf || !type.is_array())) {
    declarator.insert(0, "const ");
  }
  if (is_leaf) {
    return trim(fmt::format("{} {}", replace_all(speller.leaf(type), "long long", "PY_LONG_LONG"), declarator));
  }
  const c::Type& inner = *type.inner;
  if (type.is_pointer()) {
    const bool binds_tighter = !inner.aliased && (inner.is_array() || inner.is_function());
    return cython_spelling(speller, inner, binds_tighter ? "(*" + declarator + ")" : "*" + declarator);
  }
  if (type.is_array()) {
    return cython_spelling(speller, inner,
                           fmt::format("{}[{}]", declarator, type.length ? std::to_string(type.length) : ""));
  }
  Strings parameters;
  for (const auto& parameter : type.parameters) {
    parameters.push_back(cython_parameter(speller, *parameter));
  }
  if (type.is_variadic) {
    parameters.emplace_back("...");
  }
  return cython_function(speller, inner, parameters, declarator);
}

} // namespace

std::string capsule_key(const model::Function& function) {
  return is_python_keyword(function.name) ? function.name + "_" : function.name;
}

std::string cython_signature(const Speller& speller, const c::Function& function) {
  Strings parameters;
  for (const auto& parameter : function.parameters) {
    parameters.push_back(cython_parameter(speller, *parameter.type));
  }
  return cython_function(speller, *function.result, parameters, "");
}

} // namespace orchestrate::emit
