#pragma once

#include "bindgen/surface/model.hpp"
#include "bindgen/surface/rules.hpp"

namespace orchestrate::model {

/// Makes the enum and struct classes: all of the library's own, and others as they are needed.
class Classes {
public:
  Classes(Library& library, Usage& usage);

  void add_own();

  /// How values of a type appear in Python. Its class is made if need be. The scalar is `none`
  /// for a type that cannot be converted.
  Value value_of(const c::Type& type);

  /// A pointer to an opaque type, or a typedef that the recipe lists as a handle or address.
  bool is_handle(const c::Type& type) const;
  bool is_own_record(const c::Type& type) const;
  const c::Record& record_of(const c::Type& type) const { return *records_.at(type.name); }

  /// The value of an enumerator, an integer macro or a number.
  std::optional<int64_t> integer_named(const std::string& name) const;

private:
  std::string add_enum(const c::Enum& declaration);
  std::string add_record(const c::Record& declaration);
  std::optional<Field> make_field(const c::Field& declaration);
  void annotate(Record& record, const StructRule& rule);
  Strings alias_names(const std::string& c_name, const Strings& typedefs) const;

  Library& library_;
  Usage& usage_;
  RuleIndex<EnumRule> enum_rules_;
  RuleIndex<StructRule> struct_rules_;
  std::map<std::string, const c::Enum*> enums_;
  std::map<std::string, const c::Record*> records_;
  std::map<std::string, std::string> integers_;
  std::multimap<std::string, std::string> macros_by_expansion_;
  /// C name to Python name, which is empty for a skipped type.
  std::map<std::string, std::string> made_;
};

} // namespace orchestrate::model
