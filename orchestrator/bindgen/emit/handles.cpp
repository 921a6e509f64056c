// Finds which handle a C type is.

#include "bindgen/emit/handles.hpp"

namespace orchestrate::emit {
namespace {

const c::Type* innermost_element(const c::Type* type) {
  while (type && type->is_array()) {
    type = type->inner.get();
  }
  return type;
}

} // namespace

Handles::Handles(const model::Library& library) : rules_(*library.recipe.rules) {
  for (const auto& record : library.declarations.records) {
    if (record.size == 0) {
      opaque_records_.insert(record.name);
    }
  }
}

std::string Handles::name_of(const c::Type& type) const {
  if (type.has_alias(rules_.addresses)) {
    return {};
  }
  const bool points_to_record = type.is_pointer() && type.inner->is_record();
  if (points_to_record && (opaque_records_.contains(type.inner->name) || type.has_alias(rules_.handles))) {
    return type.inner->name;
  }
  std::string name;
  for (const c::Type* level = &type; level->aliased; level = level->aliased.get()) {
    if (matches_any(rules_.handles, level->alias)) {
      name = level->alias;
    }
  }
  return name;
}

const c::Type* value_type_of(const surface::Parameter& parameter) {
  if (!parameter.facts) {
    return nullptr;
  }
  const c::Type* const type = parameter.facts->type;
  const bool is_by_value = parameter.role == surface::Role::value || parameter.role == surface::Role::record;
  return is_by_value ? type : innermost_element(type->inner.get());
}

const c::Type* value_type_of(const surface::Field& field) {
  const c::Type* const type = field.facts->declaration->type.get();
  return innermost_element(field.facts->kind == model::Field::Kind::pointer_array ? type->inner.get() : type);
}

} // namespace orchestrate::emit
