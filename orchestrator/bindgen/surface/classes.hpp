#pragma once

#include "bindgen/surface/module.hpp"
#include "bindgen/surface/naming.hpp"

#include <map>

/// The classes that stand for enums and structs.
namespace orchestrate::surface {

/// Names every class before any is made, since a field may be of any of them.
class ClassNames {
public:
  ClassNames(const model::Library& library, const Naming& naming);

  const std::string& name_of(const c::Declaration* type) const { return names_.at(type); }
  Value value_of(const model::Value& value) const;

private:
  std::map<const c::Declaration*, std::string> names_;
};

EnumClass make_enum_class(const model::Enum& facts, const Recipe& recipe, const Naming& naming,
                          const ClassNames& classes);
StructClass make_struct_class(const model::Record& facts, const Recipe& recipe, const Naming& naming,
                              const ClassNames& classes);

} // namespace orchestrate::surface
