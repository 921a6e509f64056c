#pragma once

#include "bindgen/model/library.hpp"
#include "bindgen/model/rule_index.hpp"

namespace orchestrate::model {

/// Answers questions about types, and fills the library's `enums` and `records`: with all of its own, and with
/// others when they are first met.
class Types {
public:
  Types(Library& library, Usage& usage);

  const Recipe& recipe() const { return library_.recipe; }
  const c::Declarations& declarations() const { return library_.declarations; }

  void add_own();
  /// Call it after the constants have been added.
  void add_macro_enums();

  /// Adds the type to the library if it is an enum or struct that is not there yet. A skipped enum is a plain
  /// integer, and a skipped struct has the scalar `none`.
  Value value_of(const c::Type& type);

  /// Whether a function can take or return it by value.
  bool can_be_passed(const c::Type& type);

  /// A typedef that the recipe lists as a device address.
  bool is_address(const c::Type& type) const;
  /// A pointer to an opaque type, or a typedef that the recipe lists as a handle or address.
  bool is_handle(const c::Type& type) const;
  bool is_own_record(const c::Type& type) const;
  const c::Record& record_of(const c::Type& type) const { return *records_.at(type.name); }

  /// The value of an enumerator, an integer macro or a number.
  std::optional<int64_t> integer_named(const std::string& name) const;
  bool has_macro(const std::string& name) const;

private:
  // These return the declaration that stands for the type in the library, or null if a rule skips it.
  const c::Declaration* add_enum(const c::Enum& declaration);
  const c::Declaration* add_record(const c::Record& declaration);

  void set_value_type(const ValueType& value_type, EnumMember& member);
  EnumMember describe_member(const c::Enumerator& member, const Enum& owner);
  Strings with_macros(const Strings& names) const;

  Library& library_;
  Usage& usage_;
  RuleIndex<EnumRule> enum_rules_;
  RuleIndex<StructRule> struct_rules_;

  // What was scanned, by name.
  std::map<std::string_view, const c::Enum*> enums_;
  std::map<std::string_view, const c::Record*> records_;
  std::map<std::string_view, const std::string*> integers_;
  std::multimap<std::string_view, const c::Macro*> macros_by_expansion_;

  /// By name, what `add_enum` and `add_record` have returned.
  std::map<std::string_view, const c::Declaration*> added_;
};

} // namespace orchestrate::model
