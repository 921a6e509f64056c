// Writes C types and prototypes as source.

#include "bindgen/emit/speller.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {

Speller::Speller(const c::Declarations& declarations) {
  for (const auto& declaration : declarations.enums) {
    tags_[declaration.name] = declaration.spelling;
  }
  for (const auto& declaration : declarations.records) {
    tags_[declaration.name] = declaration.spelling;
  }
}

std::string Speller::leaf(const c::Type& type) const {
  if (type.aliased) {
    return type.alias;
  }
  if (type.is_enum() || type.is_record()) {
    return std::string(tags_.at(type.name));
  }
  return type.name;
}

std::string Speller::operator()(const c::Type& type, const std::string& name) const {
  return c::spell(type, name, [this](const c::Type& inner) { return leaf(inner); });
}

std::string Speller::prototype(const c::Function& function, const std::string& declarator, const Strings& names) const {
  Strings parameters;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    parameters.push_back((*this)(*function.parameters[i].type, names.empty() ? "" : names[i]));
  }
  return (*this)(*function.result,
                 fmt::format("{}({})", declarator, parameters.empty() ? "void" : join(parameters, ", ")));
}

c::Type unqualified(const c::Type& type) {
  c::Type plain = type;
  plain.is_const = type.aliased && type.aliased->is_const;
  return plain;
}

Strings numbered_names(size_t count) {
  Strings names;
  for (size_t i = 0; i < count; ++i) {
    names.push_back(fmt::format("a{}", i));
  }
  return names;
}

} // namespace orchestrate::emit
