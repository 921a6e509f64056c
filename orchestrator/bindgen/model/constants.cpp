// Gathers a library's constants and variables.

#include "bindgen/model/constants.hpp"

#include "bindgen/model/fields.hpp"

#include <set>

namespace orchestrate::model {
namespace {

bool is_wanted(const Library& library, const std::string& name) {
  return !name.starts_with('_') && is_identifier(name) && matches_any(library.recipe.rules->constants, name);
}

void add_constant(Library& library, Constant constant) {
  if (is_wanted(library, constant.name)) {
    library.constants.push_back(std::move(constant));
  }
}

void add_members_of_unnamed_enums(Library& library) {
  for (const auto& declaration : library.declarations.enums) {
    if (!declaration.own || !declaration.spelling.empty()) {
      continue;
    }
    if (!declaration.problem.empty()) {
      library.skipped.push_back(
          {.kind = Skipped::Kind::enumeration, .declaration = &declaration, .reason = declaration.problem});
      continue;
    }
    for (const auto& member : declaration.members) {
      add_constant(library, {.name = member.name, .kind = c::Macro::Value::integer, .value = member.value});
    }
  }
}

void add_macros(Library& library) {
  std::set<std::string_view> bound_functions;
  for (const auto& function : library.functions) {
    bound_functions.insert(function.declaration->name);
  }
  for (const auto& macro : library.declarations.macros) {
    if (!macro.problem.empty()) {
      library.skipped.push_back({.kind = Skipped::Kind::macro, .declaration = &macro, .reason = macro.problem});
    } else if (macro.kind != c::Macro::Value::none) {
      add_constant(library, {.name = macro.name, .kind = macro.kind, .value = macro.value});
    } else if (!bound_functions.contains(macro.expansion)) {
      library.skipped.push_back({.kind = Skipped::Kind::macro,
                                 .declaration = &macro,
                                 .reason = "it is neither a constant nor a name for a bound function"});
    }
  }
}

/// A pointer to a variable of that type, or to its first element.
c::TypeRef address_of(const c::TypeRef& type) {
  c::Type target = type->is_array() ? *type->inner : *type;
  target.is_const = target.is_const || target.name == "char";
  return std::make_shared<c::Type>(
      c::Type{.kind = c::Type::Kind::pointer, .size = sizeof(void*), .inner = std::make_shared<c::Type>(target)});
}

/// Returns why it cannot be added, or "".
std::string add_variable(Library& library, const c::Variable& declaration, Types& types) {
  if (declaration.kind != c::Constant::Value::none) {
    // A macro of the same name has been added already.
    if (!types.has_macro(declaration.name)) {
      add_constant(
          library,
          {.name = declaration.name, .kind = declaration.kind, .value = declaration.value, .is_variable = true});
    }
    return "";
  }
  const c::Type& type = *declaration.type;
  Variable variable = {.declaration = &declaration,
                       .doc = read_comment(declaration.comment),
                       .is_unsized = type.size == 0 && (type.is_array() || type.is_record())};
  variable.is_const = variable.is_unsized || type.is_constant();
  if (!variable.is_in_library() && (library.declarations.is_c_alone || variable.is_unsized)) {
    return "its value is no number, and cannot be compiled as C++";
  }
  variable.as_field = std::make_shared<c::Field>(c::Field{
      .name = declaration.name, .type = variable.is_unsized ? address_of(declaration.type) : declaration.type});
  const std::optional<Field> field = describe_field(*variable.as_field, types);
  if (!field) {
    return "its type has no Python form";
  }
  variable.field = *field;
  library.variables.push_back(std::move(variable));
  return "";
}

void add_variables(Library& library, Types& types) {
  for (const auto& declaration : library.declarations.variables) {
    std::string reason = declaration.problem;
    if (reason.empty()) {
      reason = is_wanted(library, declaration.name) ? add_variable(library, declaration, types)
                                                    : "its name is private, or `constants` leaves it out";
    }
    if (!reason.empty()) {
      library.skipped.push_back({.kind = Skipped::Kind::variable, .declaration = &declaration, .reason = reason});
    }
  }
}

} // namespace

void add_constants_and_variables(Library& library, Types& types) {
  add_members_of_unnamed_enums(library);
  add_macros(library);
  add_variables(library, types);
}

} // namespace orchestrate::model
