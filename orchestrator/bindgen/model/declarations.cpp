// Spells C types, and looks through their typedefs.

#include "bindgen/model/declarations.hpp"

#include <fmt/core.h>

namespace orchestrate::c {

bool Type::has_alias(const Strings& patterns) const {
  return aliased && (matches_any(patterns, alias) || aliased->has_alias(patterns));
}

// C's declarators read from the name outwards, so each level wraps `name` and hands it to the level inside.
std::string spell(const Type& type, const std::string& name, const LeafNamer& leaf) {
  if (type.aliased || !type.inner) {
    return trim(fmt::format("{}{} {}", type.adds_const() ? "const " : "", leaf(type), name));
  }
  if (type.is_pointer()) {
    return spell(*type.inner, trim((type.is_const ? "*const " : "*") + name), leaf);
  }
  // Brackets and parameter lists bind more tightly than a star.
  const std::string bound = name.starts_with('*') ? "(" + name + ")" : name;
  if (type.is_array()) {
    return spell(*type.inner, fmt::format("{}[{}]", bound, type.length ? std::to_string(type.length) : ""), leaf);
  }
  Strings parameters;
  for (const auto& parameter : type.parameters) {
    parameters.push_back(spell(*parameter, "", leaf));
  }
  if (type.is_variadic) {
    parameters.emplace_back("...");
  }
  return spell(*type.inner, fmt::format("{}({})", bound, join(parameters, ", ")), leaf);
}

} // namespace orchestrate::c
