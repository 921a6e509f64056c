#pragma once

#include "bindgen/surface/handle_classes.hpp"
#include "bindgen/surface/naming.hpp"

#include <map>

/// The classes that stand for enums and structs.
namespace orchestrate::surface {

/// Names every class before any is made, since a field may be of any of them.
class ClassNames {
public:
  ClassNames(const model::Library& library, const Naming& naming);

  const std::string& name_of(const c::Declaration* type) const { return names_.at(type); }
  /// `type` is the value's C type, which tells a handle's class. It may be null.
  Value value_of(const model::Value& value, const c::Type* type = nullptr) const;
  /// For what a pointer points to, if that has a struct or handle class.
  std::optional<Value> item_behind(const c::Type& pointer) const;

  HandleClasses handles;

private:
  std::map<std::string_view, const c::Declaration*> records_;
  std::map<const c::Declaration*, std::string> names_;
};

EnumClass make_enum_class(const model::Enum& facts, const Recipe& recipe, const Naming& naming,
                          const ClassNames& classes);
StructClass make_struct_class(const model::Record& facts, const Recipe& recipe, const Naming& naming,
                              const ClassNames& classes);

} // namespace orchestrate::surface
