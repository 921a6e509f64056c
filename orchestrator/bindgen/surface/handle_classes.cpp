// Finds the typedefs that become classes in the classic style.

#include "bindgen/surface/handle_classes.hpp"

namespace orchestrate::surface {
namespace {

bool points_to_opaque_record(const c::Type& type) {
  return type.is_pointer() && type.inner->is_record() && type.inner->size == 0;
}

/// "CUdevice" for CUdevice_v1.
std::string without_version(const std::string& name) {
  return matches("?*_v[0-9]", name) ? name.substr(0, name.rfind('_')) : name;
}

} // namespace

HandleClasses::HandleClasses(const model::Library& library) : library_(library) {
  if (library.recipe.style != Style::classic) {
    return;
  }
  for (const auto& type : library.declarations.typedefs) {
    add(*type, true);
  }
  for (const auto& function : library.functions) {
    add_borrowed(*function.declaration->result);
    for (const auto& parameter : function.parameters) {
      add_borrowed(*parameter.type);
    }
  }
}

void HandleClasses::add(const c::Type& type, bool is_own) {
  const auto& status = library_.recipe.rules->status;
  if (!is_identifier(type.alias) || is_python_keyword(type.alias) || (status && type.has_alias({status->type}))) {
    return;
  }
  const Scalar scalar = model::scalar_of(type);
  const bool is_blind_pointer = type.is_pointer() && (type.inner->is_void() || type.inner->is_function());
  if (points_to_opaque_record(type)) {
    classes_[type.alias] = {.name = type.alias, .scalar = scalar, .c_type = type.inner->name};
  } else if (is_own && scalar != Scalar::none && (type.is_integer() || is_blind_pointer)) {
    classes_[type.alias] = {.name = type.alias, .scalar = scalar, .c_type = without_version(type.alias)};
  }
}

/// Another library's handles, such as a stream. Its numbers, such as `size_t`, stay plain.
void HandleClasses::add_borrowed(const c::Type& type) {
  if (type.aliased) {
    add(type, false);
  } else if (type.inner) {
    add_borrowed(*type.inner);
  }
}

std::string HandleClasses::name_for(const c::Type& type) const {
  for (const c::Type* level = &type; level->aliased; level = level->aliased.get()) {
    if (classes_.contains(level->alias)) {
      return level->alias;
    }
  }
  return type.is_array() ? name_for(*type.inner) : "";
}

std::vector<HandleClass> HandleClasses::all() const {
  std::vector<HandleClass> listed;
  for (const auto& [name, made] : classes_) {
    listed.push_back(made);
  }
  return listed;
}

} // namespace orchestrate::surface
