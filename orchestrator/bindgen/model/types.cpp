// Gathers the enums and structs that a library's API uses, and applies the rules for them.

#include "bindgen/model/types.hpp"

#include "bindgen/model/elements.hpp"
#include "bindgen/model/fields.hpp"
#include "bindgen/model/leaves.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

/// The typedefs of an enum or record, and its own name.
template <typename Tagged> Strings declared_names(const Tagged& declaration) {
  Strings names = declaration.aliases;
  append_unique(names, declaration.name);
  return names;
}

template <typename Tagged> Strings all_declared_names(const std::vector<Tagged>& declarations) {
  Strings names;
  for (const auto& declaration : declarations) {
    append(names, declared_names(declaration));
  }
  return names;
}

void skip_field(Library& library, const c::Record& owner, const c::Field& field, std::string reason) {
  library.skipped.push_back(
      {.kind = Skipped::Kind::field, .declaration = &owner, .field = field.name, .reason = std::move(reason)});
}

template <typename Facts> std::string reason_to_skip_type(const Facts& facts) {
  if (std::string stated = last_of(facts.rules, &Rule::skip); !stated.empty()) {
    return stated;
  }
  return is_identifier(facts.declaration->name) ? facts.declaration->problem : "its name is no ASCII identifier";
}

/// An attribute that is no struct is a number or an address.
Strings attribute_scalar_names() {
  Strings names;
  for (auto scalar = Scalar::boolean; scalar <= Scalar::address; scalar = Scalar(static_cast<int>(scalar) + 1)) {
    names.emplace_back(name_of(scalar));
  }
  return names;
}

} // namespace

Types::Types(Library& library, Usage& usage)
    : library_(library), usage_(usage),
      enum_rules_(library.recipe.rules->enums, usage, all_declared_names(library.declarations.enums), "enum"),
      struct_rules_(library.recipe.rules->structs, usage, all_declared_names(library.declarations.records), "struct") {
  for (const auto& declaration : library.declarations.enums) {
    enums_[declaration.name] = &declaration;
    for (const auto& member : declaration.members) {
      integers_[member.name] = &member.value;
    }
  }
  for (const auto& declaration : library.declarations.records) {
    records_[declaration.name] = &declaration;
  }
  for (const auto& macro : library.declarations.macros) {
    macros_by_expansion_.emplace(macro.expansion, &macro);
    if (macro.kind == c::Macro::Value::integer && macro.problem.empty()) {
      integers_[macro.name] = &macro.value;
    }
  }
  for (const auto& variable : library.declarations.variables) {
    if (variable.kind == c::Constant::Value::integer && variable.problem.empty()) {
      integers_[variable.name] = &variable.value;
    }
  }
}

void Types::add_own() {
  for (const auto& declaration : library_.declarations.enums) {
    if (declaration.own && !declaration.spelling.empty()) {
      add_enum(declaration);
    }
  }
  for (const auto& declaration : library_.declarations.records) {
    if (declaration.own && (declaration.size > 0 || !declaration.problem.empty()) && !declaration.spelling.empty()) {
      add_record(declaration);
    }
  }
}

void Types::add_macro_enums() {
  for (const NewName& wanted : recipe().rules->macro_enums) {
    if (enums_.contains(wanted.name) || records_.contains(wanted.name)) {
      wanted.location.fail("the headers have a type of this name; choose another");
    }
    std::vector<const c::Macro*> macros;
    for (const auto& macro : declarations().macros) {
      if (macro.kind == c::Macro::Value::integer && macro.problem.empty() && matches(wanted.meaning, macro.name)) {
        macros.push_back(&macro);
      }
    }
    if (macros.empty()) {
      if (!wanted.is_optional()) {
        wanted.location.fail(fmt::format("no integer macro in the headers matches '{}'", wanted.meaning));
      }
      continue;
    }
    // Of two with one value, the first is the member and the other its alias.
    std::ranges::sort(macros, {}, [](const c::Macro* macro) { return std::tie(macro->line, macro->name); });
    const auto declaration = std::make_shared<c::Enum>(
        c::Enum{{.name = wanted.name, .file = macros[0]->file, .line = macros[0]->line, .own = true}});
    for (const c::Macro* const macro : macros) {
      declaration->members.push_back({.name = macro->name, .value = macro->value});
    }
    library_.made_up_enums.push_back(declaration);
    if (add_enum(*declaration)) {
      library_.enums.back().macro_prefix = fixed_start_of(wanted.meaning);
    }
  }
}

Value Types::value_of(const c::Type& type) {
  Value value = {.scalar = scalar_of(type)};
  if (type.is_enum() && !enums_.at(type.name)->spelling.empty()) {
    value.type = add_enum(*enums_.at(type.name));
  } else if (value.scalar == Scalar::record) {
    // The scanner gives no size to a struct that is to stay opaque.
    if (record_of(type).size > 0) {
      value.type = add_record(record_of(type));
    }
    if (!value.type) {
      return {};
    }
  }
  return value;
}

bool Types::can_be_passed(const c::Type& type) {
  if (value_of(type).scalar == Scalar::none) {
    return false;
  }
  return !type.is_record() ||
         (record_of(type).is_plain && (!declarations().is_c_alone || leaves_of(type, declarations()).has_value()));
}

bool Types::is_address(const c::Type& type) const { return type.has_alias(recipe().rules->addresses); }

bool Types::is_handle(const c::Type& type) const {
  if (type.has_alias(recipe().rules->handles) || is_address(type)) {
    return true;
  }
  return type.is_pointer() && type.inner->is_record() && record_of(*type.inner).size == 0;
}

bool Types::is_own_record(const c::Type& type) const {
  return type.is_record() && type.size > 0 && record_of(type).own;
}

std::optional<int64_t> Types::integer_named(const std::string& name) const {
  const auto found = integers_.find(name);
  const std::string& text = found == integers_.end() ? name : *found->second;
  if (!is_number(text.substr(text.starts_with('-') ? 1 : 0))) {
    return std::nullopt;
  }
  // This keeps the bits of negative numbers and of the largest unsigned ones alike.
  return static_cast<int64_t>(std::strtoull(text.c_str(), nullptr, 10));
}

bool Types::has_macro(const std::string& name) const {
  const auto& macros = library_.declarations.macros;
  return std::ranges::find(macros, name, &c::Macro::name) != macros.end();
}

/// Each name, followed by the macros that expand to it.
Strings Types::with_macros(const Strings& names) const {
  Strings all;
  for (const auto& name : names) {
    all.push_back(name);
    for (auto [macro, end] = macros_by_expansion_.equal_range(name); macro != end; ++macro) {
      all.push_back(macro->second->name);
    }
  }
  return all;
}

void Types::set_value_type(const ValueType& value_type, EnumMember& member) {
  member = {.declaration = member.declaration, .value_type = value_type.type};
  const std::string name = replace_all(value_type.type, "[]", "");
  static const Strings scalars = attribute_scalar_names();
  if (contains(scalars, name)) {
    return;
  }
  for (const auto& record : library_.declarations.records) {
    if (record.size > 0 && contains(declared_names(record), name)) {
      member.value_struct = add_record(record);
      if (member.value_struct) {
        return;
      }
    }
  }
  for (const auto& type : library_.declarations.typedefs) {
    if (type->alias == name && contains(scalars, name_of(scalar_of(*type)))) {
      member.value_typedef = type.get();
      member.value_type = replace_all(value_type.type, name, name_of(scalar_of(*type)));
      return;
    }
  }
  value_type.location.fail(fmt::format("'{}' is no bound struct, no typedef of a number or handle, and none of {}{}",
                                       name, join(scalars, ", "), did_you_mean(name, scalars)));
}

EnumMember Types::describe_member(const c::Enumerator& member, const Enum& owner) {
  const auto names_it = [&](const Rule& rule, const std::string& pattern) {
    usage_.expect(rule, rule.location, pattern, fmt::format("{} has no member '{}'", owner.declaration->name, pattern));
    if (!matches(pattern, member.name)) {
      return false;
    }
    usage_.mark(rule.location, pattern);
    return true;
  };
  EnumMember described = {.declaration = &member};
  for (const auto* rule : owner.rules) {
    // A surface does the renaming. That the member exists is checked here, once for all surfaces.
    for (const auto& rename : rule->renames) {
      names_it(*rule, rename.c_name);
    }
    for (const auto& alias : rule->aliases) {
      names_it(*rule, alias.pattern);
    }
    for (const auto& value_type : rule->value_types) {
      if (names_it(*rule, value_type.member_pattern)) {
        set_value_type(value_type, described);
      }
    }
  }
  return described;
}

const c::Declaration* Types::add_enum(const c::Enum& declaration) {
  const auto [entry, is_new] = added_.try_emplace(declaration.name);
  if (!is_new) {
    return entry->second;
  }
  const Strings names = declared_names(declaration);
  Enum made = {.declaration = &declaration, .all_names = with_macros(names), .rules = enum_rules_.find(names)};
  if (const std::string reason = reason_to_skip_type(made); !reason.empty()) {
    library_.skipped.push_back({.kind = Skipped::Kind::enumeration, .declaration = &declaration, .reason = reason});
    return nullptr;
  }
  entry->second = &declaration;
  made.doc = read_comment(declaration.comment);
  for (const auto* rule : made.rules) {
    made.is_flags = rule->flags.value_or(made.is_flags);
  }
  for (const auto& member : declaration.members) {
    if (is_identifier(member.name)) {
      made.members.push_back(describe_member(member, made));
    } else {
      library_.skipped.push_back({.kind = Skipped::Kind::field,
                                  .declaration = &declaration,
                                  .field = member.name,
                                  .reason = "its name is no ASCII identifier"});
    }
  }
  library_.enums.push_back(std::move(made));
  return &declaration;
}

const c::Declaration* Types::add_record(const c::Record& declaration) {
  const auto [entry, is_new] = added_.try_emplace(declaration.name);
  if (!is_new) {
    return entry->second;
  }
  const Strings names = declared_names(declaration);
  Record made = {.declaration = &declaration, .all_names = with_macros(names), .rules = struct_rules_.find(names)};
  if (const std::string reason = reason_to_skip_type(made); !reason.empty()) {
    library_.skipped.push_back({.kind = Skipped::Kind::record, .declaration = &declaration, .reason = reason});
    return nullptr;
  }
  // Before the fields, since one of them may lead back here.
  entry->second = &declaration;
  made.doc = read_comment(declaration.comment);
  made.number = narrow_number_kind(declaration);
  for (const auto& member : declaration.fields) {
    if (!member.is_public) {
      skip_field(library_, declaration, member, "it is not public");
    } else if (!is_identifier(member.name)) {
      skip_field(library_, declaration, member, "its name is no ASCII identifier");
    } else if (auto field = describe_field(member, *this)) {
      made.fields.push_back(std::move(*field));
    } else {
      skip_field(library_, declaration, member, "its type has no Python form");
    }
  }
  for (const auto* rule : made.rules) {
    apply_struct_rule(*rule, made, *this, usage_);
  }
  library_.records.push_back(std::move(made));
  return &declaration;
}

} // namespace orchestrate::model
