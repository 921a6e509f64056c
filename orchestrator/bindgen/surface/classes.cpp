#include "bindgen/surface/classes.hpp"

#include "bindgen/surface/comments.hpp"
#include "bindgen/surface/naming.hpp"

#include <fmt/core.h>

#include <bit>

namespace orchestrate::model {
namespace {

using Kind = c::Type::Kind;

/// Attributes that every struct class has.
const Strings struct_attributes = {"ptr",         "nbytes",    "dtype",      "readonly", "from_ptr",
                                   "from_buffer", "from_data", "from_bytes", "self"};

template <typename Tagged> Strings names_of(const Tagged& declaration) {
  Strings names = declaration.aliases;
  append_unique(names, declaration.name);
  return names;
}

template <typename Tagged> Strings all_names(const std::vector<Tagged>& declarations) {
  Strings names;
  for (const auto& declaration : declarations) {
    append(names, names_of(declaration));
  }
  return names;
}

Strings member_names(const Recipe& recipe, const c::Enum& declaration, const std::optional<Strings>& stated_prefixes) {
  Strings names;
  for (const auto& member : declaration.members) {
    names.push_back(member.name);
  }
  const Strings prefixes = stated_prefixes.value_or(Strings{shared_prefix(names)});
  for (auto& name : names) {
    const auto prefix = std::ranges::find_if(prefixes, [&](const auto& candidate) {
      return !candidate.empty() && name.starts_with(candidate) && is_identifier(name.substr(candidate.size()));
    });
    name = unreserved(prefix != prefixes.end() ? name.substr(prefix->size()) : without_prefix(name, recipe.prefixes));
    // Python's enum keeps these for itself.
    if (name.starts_with('_')) {
      name.insert(0, "X");
    }
    if (contains(Strings{"name", "value", "mro"}, name)) {
      name += '_';
    }
  }
  return names;
}

} // namespace

Scalar scalar_of(const c::Type& type) {
  switch (type.kind) {
  case Kind::boolean: return Scalar::boolean;
  case Kind::integer:
  case Kind::enumeration:
    return static_cast<Scalar>(static_cast<int>(type.is_signed ? Scalar::int8 : Scalar::uint8) +
                               2 * std::countr_zero(static_cast<uint64_t>(type.size)));
  case Kind::floating: return type.size == 4 ? Scalar::float32 : Scalar::float64;
  case Kind::pointer:
    return type.inner->name == "char" && type.inner->kind == Kind::integer && type.inner->is_const ? Scalar::string
                                                                                                   : Scalar::address;
  case Kind::record: return type.size > 0 ? Scalar::record : Scalar::none;
  default: return Scalar::none;
  }
}

Classes::Classes(Library& library, Usage& usage)
    : library_(library), usage_(usage),
      enum_rules_(library.recipe.enums, usage, all_names(library.declarations.enums), "enum"),
      struct_rules_(library.recipe.structs, usage, all_names(library.declarations.records), "struct") {
  for (const auto& declaration : library.declarations.enums) {
    enums_[declaration.name] = &declaration;
    for (const auto& member : declaration.members) {
      integers_[member.name] = member.value;
    }
  }
  for (const auto& declaration : library.declarations.records) {
    records_[declaration.name] = &declaration;
  }
  for (const auto& macro : library.declarations.macros) {
    macros_by_expansion_.emplace(macro.expansion, macro.name);
    if (macro.kind == c::Macro::Value::integer) {
      integers_[macro.name] = macro.value;
    }
  }
}

void Classes::add_own() {
  for (const auto& declaration : library_.declarations.enums) {
    if (declaration.own && !declaration.spelling.empty()) {
      add_enum(declaration);
    }
  }
  for (const auto& declaration : library_.declarations.records) {
    if (declaration.own && declaration.size > 0 && !declaration.spelling.empty()) {
      add_record(declaration);
    }
  }
}

Value Classes::value_of(const c::Type& type) {
  Value value = {scalar_of(type)};
  if (type.kind == Kind::enumeration && !enums_.at(type.name)->spelling.empty()) {
    value.type = add_enum(*enums_.at(type.name));
  } else if (value.scalar == Scalar::record) {
    value.type = record_of(type).size > 0 ? add_record(record_of(type)) : "";
    if (value.type.empty()) {
      return {};
    }
  }
  return value;
}

bool Classes::is_handle(const c::Type& type) const {
  if (type.has_alias(library_.recipe.handles) || type.has_alias(library_.recipe.addresses)) {
    return true;
  }
  return type.kind == Kind::pointer && type.inner->kind == Kind::record && record_of(*type.inner).size == 0;
}

bool Classes::is_own_record(const c::Type& type) const {
  return type.kind == Kind::record && type.size > 0 && record_of(type).own;
}

std::optional<int64_t> Classes::integer_named(const std::string& name) const {
  const auto found = integers_.find(name);
  const std::string& text = found == integers_.end() ? name : found->second;
  if (!is_number(text.substr(text.starts_with('-') ? 1 : 0))) {
    return std::nullopt;
  }
  return static_cast<int64_t>(std::strtoull(text.c_str(), nullptr, 10));
}

Strings Classes::alias_names(const std::string& c_name, const Strings& typedefs) const {
  Strings aliases;
  Strings targets = typedefs;
  append_unique(targets, c_name);
  for (const auto& target : targets) {
    aliases.push_back(class_name(library_.recipe, target));
    for (auto [macro, end] = macros_by_expansion_.equal_range(target); macro != end; ++macro) {
      aliases.push_back(class_name(library_.recipe, macro->second));
    }
  }
  return aliases;
}

std::string Classes::add_enum(const c::Enum& declaration) {
  const auto [entry, added] = made_.try_emplace(declaration.name);
  if (!added) {
    return entry->second;
  }
  const auto rules = enum_rules_.find(names_of(declaration));
  if (const std::string reason = last_of(rules, &Rule::skip); !reason.empty()) {
    library_.skipped.push_back({"enum", declaration, reason});
    return {};
  }
  Enum made = {declaration,
               last_of(rules, &Rule::name),
               {},
               read_comment(declaration.comment),
               false,
               {},
               last_of(rules, &EnumRule::dtype_function)};
  if (made.name.empty()) {
    made.name = class_name(library_.recipe, declaration.name);
    made.aliases = alias_names(declaration.name, declaration.aliases);
  }
  std::optional<Strings> prefixes;
  for (const auto* rule : rules) {
    made.is_flags = rule->flags.value_or(made.is_flags);
    prefixes = rule->prefixes ? rule->prefixes : prefixes;
  }
  const Strings names = member_names(library_.recipe, declaration, prefixes);
  std::set<std::string> taken;
  for (size_t i = 0; i < names.size(); ++i) {
    EnumMember member = {names[i], declaration.members[i].value, ""};
    for (const auto* rule : rules) {
      const auto apply = [&](const StringPairs& pairs, std::string& to) {
        for (const auto& [pattern, value] : pairs) {
          usage_.expect(*rule, rule->location, pattern,
                        fmt::format("{} has no member '{}'", declaration.name, pattern));
          if (matches(pattern, declaration.members[i].name)) {
            usage_.mark(rule->location, pattern);
            to = value;
          }
        }
      };
      apply(rule->member_names, member.name);
      apply(rule->value_types, member.value_type);
    }
    if (!taken.insert(member.name).second) {
      library_.recipe.location.fail(
          fmt::format("two members of {0} would be named {1}; set `prefix` or `rename` under enum.{0}",
                      declaration.name, member.name));
    }
    made.members.push_back(std::move(member));
  }
  entry->second = made.name;
  library_.enums.push_back(std::move(made));
  return entry->second;
}

std::optional<Field> Classes::make_field(const c::Field& declaration) {
  Field field = {declaration, parameter_name(library_.recipe, declaration.name), Field::Kind::scalar, {}, {}, ""};
  if (contains(struct_attributes, field.name)) {
    field.name += '_';
  }
  const c::Type* element = declaration.type.get();
  for (; element->kind == Kind::array; element = element->inner.get()) {
    field.shape.push_back(element->length);
  }
  field.value = value_of(*element);
  if (field.value.scalar == Scalar::none) {
    return std::nullopt;
  }
  if (!field.shape.empty()) {
    const bool characters =
        field.shape.size() == 1 && element->kind == Kind::integer && element->name.ends_with("char");
    field.kind = !characters ? Field::Kind::array : element->name == "char" ? Field::Kind::text : Field::Kind::bytes;
    if (field.value.scalar == Scalar::string) {
      field.value.scalar = Scalar::address;
    }
  } else if (field.value.scalar == Scalar::record) {
    field.kind = Field::Kind::record;
  } else if (element->has_alias(library_.recipe.addresses) ||
             (element->kind == Kind::pointer && !is_handle(*element))) {
    field.kind =
        element->inner && element->inner->kind == Kind::function ? Field::Kind::callback : Field::Kind::pointer;
  }
  return field;
}

void Classes::annotate(Record& record, const StructRule& rule) {
  const auto field_named = [&](const std::string& name) {
    return std::ranges::find(record.fields, name, [](const Field& field) { return field.declaration.name; });
  };
  const auto fits = [&](const Location& location, const std::string& target, bool fit) {
    usage_.expect(rule, location, target,
                  fmt::format("{} has no field '{}' that this can apply to", record.declaration.name, target));
    if (fit) {
      usage_.mark(location, target);
    }
    return fit;
  };
  for (const auto& [c_name, name] : rule.field_names) {
    if (const auto field = field_named(c_name); fits(rule.location, c_name, field != record.fields.end())) {
      field->name = name;
    }
  }
  for (const Annotation& annotation : rule.annotations) {
    const auto count = field_named(annotation.count);
    for (Field& field : record.fields) {
      const auto applies = [&](Annotation::Kind kind, bool fit) {
        return annotation.kind == kind &&
               fits(annotation.location, annotation.target, fit && matches(annotation.target, field.declaration.name));
      };
      const bool is_pointer = field.kind == Field::Kind::pointer && field.declaration.type->inner;
      if (applies(Annotation::Kind::binary, field.kind == Field::Kind::text)) {
        field.kind = Field::Kind::bytes;
      } else if (applies(Annotation::Kind::flexible, !field.shape.empty())) {
        field.shape[0] = 0;
      } else if (applies(Annotation::Kind::kernel_arguments, is_pointer)) {
        field.kind = Field::Kind::kernel_arguments;
      } else if (applies(Annotation::Kind::array, is_pointer && count != record.fields.end() &&
                                                      scalar_of(*field.declaration.type->inner) != Scalar::none)) {
        field.kind = Field::Kind::pointer_array;
        field.value = value_of(*field.declaration.type->inner);
        field.count = count->name;
      }
    }
  }
  const std::string& c_name = record.declaration.name;
  for (const auto& [field, text] : rule.defaults) {
    const std::string value =
        replace_all(text, "{stem}", c_name.substr(0, c_name.size() - (c_name.ends_with("_t") ? 2 : 0)));
    if (fits(rule.location, field, field_named(field) != record.fields.end() && integer_named(value))) {
      record.defaults.emplace_back(field, value);
    }
  }
  if (!rule.initializer.empty()) {
    const auto& macros = library_.declarations.macros;
    usage_.expect(rule, rule.location, rule.initializer,
                  fmt::format("the headers define no macro {}", rule.initializer));
    if (std::ranges::find(macros, rule.initializer, &c::Macro::name) != macros.end()) {
      usage_.mark(rule.location, rule.initializer);
      record.initializer = rule.initializer;
    }
  }
}

std::string Classes::add_record(const c::Record& declaration) {
  const auto [entry, added] = made_.try_emplace(declaration.name);
  if (!added) {
    return entry->second;
  }
  const auto rules = struct_rules_.find(names_of(declaration));
  if (const std::string reason = last_of(rules, &Rule::skip); !reason.empty()) {
    library_.skipped.push_back({"struct", declaration, reason});
    return {};
  }
  Record made = {declaration, last_of(rules, &Rule::name), {}, read_comment(declaration.comment), {}, "", {}};
  if (made.name.empty()) {
    made.name = class_name(library_.recipe, declaration.name);
    made.aliases = alias_names(declaration.name, declaration.aliases);
  }
  entry->second = made.name;
  for (const auto& member : declaration.fields) {
    if (auto field = make_field(member)) {
      made.fields.push_back(std::move(*field));
    } else {
      library_.skipped.push_back({"field",
                                  {declaration.name + "." + member.name, declaration.file, declaration.line, "", true},
                                  "its type has no Python form"});
    }
  }
  for (const auto* rule : rules) {
    annotate(made, *rule);
  }
  std::set<std::string> taken;
  for (const Field& field : made.fields) {
    if (!taken.insert(field.name).second) {
      library_.recipe.location.fail(fmt::format("two fields of {0} would be named {1}; set `rename` under struct.{0}",
                                                declaration.name, field.name));
    }
  }
  library_.records.push_back(std::move(made));
  return entry->second;
}

} // namespace orchestrate::model
