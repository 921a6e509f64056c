#include "bindgen/model/declarations.hpp"

#include <fmt/core.h>

namespace orchestrate::c {

bool Type::has_alias(const Strings& patterns) const {
  return aliased && (matches_any(patterns, alias) || aliased->has_alias(patterns));
}

std::string spell(const Type& type, const std::string& name, const LeafNamer& leaf) {
  using Kind = Type::Kind;
  const auto bound = [&] { return name.starts_with('*') ? "(" + name + ")" : name; };
  if (!type.aliased && type.kind == Kind::pointer) {
    return spell(*type.inner, trim((type.is_const ? "*const " : "*") + name), leaf);
  }
  if (!type.aliased && type.kind == Kind::array) {
    return spell(*type.inner, fmt::format("{}[{}]", bound(), type.length ? std::to_string(type.length) : ""), leaf);
  }
  if (!type.aliased && type.kind == Kind::function) {
    Strings parameters;
    for (const auto& parameter : type.parameters) {
      parameters.push_back(spell(*parameter, "", leaf));
    }
    if (type.is_variadic) {
      parameters.emplace_back("...");
    }
    return spell(*type.inner, fmt::format("{}({})", bound(), join(parameters, ", ")), leaf);
  }
  const bool adds_const = type.is_const && !(type.aliased && type.aliased->is_const);
  return trim(fmt::format("{}{} {}", adds_const ? "const " : "", leaf(type), name));
}

} // namespace orchestrate::c
