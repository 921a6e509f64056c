// Names the classes for enums and structs, and their members and fields.

#include "bindgen/surface/classes.hpp"

#include "bindgen/model/rule_index.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::surface {
namespace {

// `Facts` is model::Enum or model::Record.
template <typename Facts> std::string choose_class_name(const Facts& facts, const Naming& naming) {
  const std::string stated = model::last_of(facts.rules, &Rule::name);
  return stated.empty() ? naming.class_name(facts.declaration->name) : stated;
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
  Strings names;
  for (const auto& member : facts.declaration->members) {
    names.push_back(member.name);
  }
  return {shared_prefix(names)};
}

std::string choose_member_name(const std::string& c_name, const model::Enum& owner, const Strings& prefixes,
                               const Naming& naming) {
  std::string name = naming.member_name(c_name, prefixes);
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
  if (!member.value_struct) {
    return member.value_type;
  }
  return classes.name_of(member.value_struct) + (member.value_type.ends_with("[]") ? "[]" : "");
}

} // namespace

ClassNames::ClassNames(const model::Library& library, const Naming& naming) {
  for (const auto& facts : library.enums) {
    names_[facts.declaration] = choose_class_name(facts, naming);
  }
  for (const auto& facts : library.records) {
    names_[facts.declaration] = choose_class_name(facts, naming);
  }
}

Value ClassNames::value_of(const model::Value& value) const {
  return {.scalar = value.scalar, .class_name = value.type ? name_of(value.type) : ""};
}

EnumClass make_enum_class(const model::Enum& facts, const Recipe& recipe, const Naming& naming,
                          const ClassNames& classes) {
  EnumClass made = {.facts = &facts,
                    .name = classes.name_of(facts.declaration),
                    .aliases = class_aliases(facts, naming),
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
  return made;
}

StructClass make_struct_class(const model::Record& facts, const Recipe& recipe, const Naming& naming,
                              const ClassNames& classes) {
  StructClass made = {
      .facts = &facts, .name = classes.name_of(facts.declaration), .aliases = class_aliases(facts, naming)};
  std::set<std::string> taken;
  for (const auto& field : facts.fields) {
    std::string name = choose_field_name(field.declaration->name, facts, naming);
    if (!take_name(name, facts, taken)) {
      recipe.location.fail(fmt::format("two fields of {0} would be named {1}; set `rename` under struct.{0}",
                                       facts.declaration->name, name));
    }
    made.fields.push_back({.facts = &field, .name = std::move(name), .value = classes.value_of(field.value)});
  }
  return made;
}

} // namespace orchestrate::surface
