// Names the classes for enums and structs, and their members and fields.

#include "bindgen/surface/classes.hpp"

#include "bindgen/model/rule_index.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::surface {
namespace {

// `Facts` is model::Enum or model::Record.
template <typename Facts> std::string choose_class_name(const Facts& facts, const Naming& naming) {
  std::string stated = model::last_of(facts.rules, &Rule::name);
  if (!stated.empty()) {
    return stated;
  }
  // Programs write CUDA_MEMCPY2D, which is a typedef of CUDA_MEMCPY2D_v2.
  for (const auto& alias : naming.keeps_c_names ? facts.declaration->aliases : Strings()) {
    if (!matches("*_[vV][0-9]", alias)) {
      return naming.class_name(alias);
    }
  }
  return naming.class_name(facts.declaration->name);
}

/// A class that a rule names has no aliases. `settle_exports` drops those that repeat a name.
template <typename Facts> Strings class_aliases(const Facts& facts, const Naming& naming) {
  Strings aliases;
  if (model::last_of(facts.rules, &Rule::name).empty()) {
    for (const auto& c_name : facts.all_names) {
      aliases.push_back(naming.class_name(c_name));
    }
  }
  return aliases;
}

/// What the last rule states, or else the words that all members share.
Strings member_prefixes(const model::Enum& facts) {
  for (auto rule = facts.rules.rbegin(); rule != facts.rules.rend(); ++rule) {
    if ((*rule)->prefixes) {
      return *(*rule)->prefixes;
    }
  }
  if (facts.macro_prefix) {
    return {*facts.macro_prefix};
  }
  Strings names;
  for (const auto& member : facts.declaration->members) {
    names.push_back(member.name);
  }
  return {shared_prefix(names)};
}

std::string choose_member_name(const std::string& c_name, const model::Enum& owner, const Strings& prefixes,
                               const Naming& naming) {
  std::string name = naming.member_name(c_name, prefixes);
  if (owner.macro_prefix && name != upper(name) && !naming.keeps_c_names) {
    name = upper(naming.parameter_name(name));
  }
  for (const auto* rule : owner.rules) {
    for (const auto& rename : rule->renames) {
      if (matches(rename.c_name, c_name)) {
        name = rename.name;
      }
    }
  }
  return name;
}

std::string choose_field_name(const std::string& c_name, const model::Record& owner, const Naming& naming) {
  std::string name = naming.field_name(c_name);
  for (const auto* rule : owner.rules) {
    for (const auto& rename : rule->renames) {
      if (rename.c_name == c_name) {
        name = rename.name;
      }
    }
  }
  return name;
}

/// C tells `n` from `N`, and a later one gains underscores. Where rules chose the names, a clash is their mistake.
template <typename Facts> bool take_name(std::string& name, const Facts& owner, std::set<std::string>& taken) {
  const auto gives_name = [&](const Rule* rule) { return std::ranges::count(rule->renames, name, &Rename::name) > 0; };
  if (std::ranges::any_of(owner.rules, gives_name)) {
    return taken.insert(name).second;
  }
  while (!taken.insert(name).second) {
    name += '_';
  }
  return true;
}

std::string value_type_of(const model::EnumMember& member, const ClassNames& classes) {
  std::string class_name = member.value_typedef ? classes.handles.name_for(*member.value_typedef) : "";
  if (member.value_struct) {
    class_name = classes.name_of(member.value_struct);
  }
  return class_name.empty() ? member.value_type : class_name + (member.value_type.ends_with("[]") ? "[]" : "");
}

/// Those that are no names, or are taken, are left out.
void add_member_aliases(EnumClass& made, std::set<std::string>& taken) {
  for (EnumMember& member : made.members) {
    const std::string& c_name = member.facts->declaration->name;
    for (const auto* rule : made.facts->rules) {
      for (const Replacement& alias : rule->aliases) {
        const std::string name = alias.applied_to(c_name);
        if (matches(alias.pattern, c_name) && Naming::can_name_member(name) && taken.insert(name).second) {
          member.aliases.push_back(name);
        }
      }
    }
  }
}

Field make_field(const model::Field& facts, std::string name, const Recipe& recipe, const ClassNames& classes) {
  using Kind = model::Field::Kind;
  const c::Type& type = *facts.declaration->type;
  Field field = {.facts = &facts, .name = std::move(name)};
  field.value = classes.value_of(facts.value, facts.kind == Kind::pointer_array ? type.inner.get() : &type);
  if (recipe.style == Style::classic) {
    const std::optional<Value> item = facts.kind == Kind::pointer ? classes.item_behind(type) : std::nullopt;
    field.value = item.value_or(field.value);
    field.is_list = item || facts.kind == Kind::pointer_array;
  }
  return field;
}

} // namespace

ClassNames::ClassNames(const model::Library& library, const Naming& naming) : handles(library) {
  for (const auto& facts : library.enums) {
    const bool has_python_name = facts.macro_prefix && model::last_of(facts.rules, &Rule::name).empty();
    names_[facts.declaration] = has_python_name ? facts.declaration->name : choose_class_name(facts, naming);
  }
  for (const auto& facts : library.records) {
    records_[facts.declaration->name] = facts.declaration;
    names_[facts.declaration] = choose_class_name(facts, naming);
  }
}

Value ClassNames::value_of(const model::Value& value, const c::Type* type) const {
  if (value.type) {
    return {.scalar = value.scalar, .class_name = name_of(value.type)};
  }
  return {.scalar = value.scalar, .class_name = type && value.scalar != Scalar::none ? handles.name_for(*type) : ""};
}

std::optional<Value> ClassNames::item_behind(const c::Type& pointer) const {
  if (!pointer.is_pointer() || pointer.inner->is_array()) {
    return std::nullopt;
  }
  const c::Type& item = *pointer.inner;
  if (const auto record = records_.find(item.name); item.is_record() && record != records_.end()) {
    return value_of({.scalar = Scalar::record, .type = record->second});
  }
  const Value handle = value_of({.scalar = model::scalar_of(item)}, &item);
  return handle.class_name.empty() ? std::nullopt : std::optional(handle);
}

EnumClass make_enum_class(const model::Enum& facts, const Recipe& recipe, const Naming& naming,
                          const ClassNames& classes) {
  EnumClass made = {.facts = &facts,
                    .name = classes.name_of(facts.declaration),
                    .aliases = facts.macro_prefix ? Strings() : class_aliases(facts, naming),
                    .dtype_function = model::last_of(facts.rules, &EnumRule::dtype_function)};
  const Strings prefixes = member_prefixes(facts);
  std::set<std::string> taken;
  for (const auto& member : facts.members) {
    std::string name = choose_member_name(member.declaration->name, facts, prefixes, naming);
    if (!take_name(name, facts, taken)) {
      recipe.location.fail(fmt::format("two members of {0} would be named {1}; set `prefix` or `rename` under enum.{0}",
                                       facts.declaration->name, name));
    }
    made.members.push_back({.facts = &member, .name = std::move(name), .value_type = value_type_of(member, classes)});
  }
  add_member_aliases(made, taken);
  return made;
}

StructClass make_struct_class(const model::Record& facts, const Recipe& recipe, const Naming& naming,
                              const ClassNames& classes) {
  StructClass made = {
      .facts = &facts, .name = classes.name_of(facts.declaration), .aliases = class_aliases(facts, naming)};
  if (naming.keeps_c_names && is_identifier(facts.declaration->tag)) {
    made.aliases.push_back(naming.class_name(facts.declaration->tag));
  }
  std::set<std::string> taken;
  for (const auto& field : facts.fields) {
    std::string name = choose_field_name(field.declaration->name, facts, naming);
    if (!take_name(name, facts, taken)) {
      recipe.location.fail(fmt::format("two fields of {0} would be named {1}; set `rename` under struct.{0}",
                                       facts.declaration->name, name));
    }
    made.fields.push_back(make_field(field, std::move(name), recipe, classes));
  }
  return made;
}

} // namespace orchestrate::surface
