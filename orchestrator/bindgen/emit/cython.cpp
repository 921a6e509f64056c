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

/// An entry applies to a whole type, or else to the name that the type ends in.
std::string respelled_type(const Speller& speller, const c::Type& type, const model::Function& function) {
  const std::string usual = cython_parameter(speller, type);
  const c::Type* leaf = &type;
  while (!leaf->aliased && leaf->inner) {
    leaf = leaf->inner.get();
  }
  const std::string name = leaf->aliased ? leaf->alias : leaf->name;
  std::string spelling = usual;
  for (const auto* rule : function.rules) {
    for (const Replacement& entry : rule->cython_types) {
      if (entry.pattern == usual) {
        spelling = entry.text;
      } else if (const size_t at = usual.find(name); at != std::string::npos && matches(entry.pattern, name)) {
        spelling = std::string(usual).replace(at, name.size(), replace_all(entry.text, "{name}", name));
      }
    }
  }
  return spelling;
}

} // namespace

std::string key_of_unchanged_signature(const model::Function& function) { return function.name + "__as_declared"; }

std::string capsule_signature(const Speller& speller, const model::Function& function) {
  const c::Type& result = *function.declaration->result;
  Strings parameters;
  for (const auto& parameter : function.parameters) {
    parameters.push_back(respelled_type(speller, *parameter.type, function));
  }
  const std::string signature = cython_function(speller, result, parameters, "");
  const std::string usual_result = cython_parameter(speller, result);
  // A result that is a pointer to a function stands around the parameters.
  return signature.starts_with(usual_result)
             ? respelled_type(speller, result, function) + signature.substr(usual_result.size())
             : signature;
}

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
