// Builds the model step by step, and gathers the constants.

#include "bindgen/model/library.hpp"

#include "bindgen/model/functions.hpp"
#include "bindgen/model/status.hpp"
#include "bindgen/model/symbols.hpp"
#include "bindgen/model/types.hpp"
#include "bindgen/model/usage.hpp"

#include <set>

namespace orchestrate::model {
namespace {

void add_constant(Library& library, Constant constant) {
  if (!constant.name.starts_with('_') && matches_any(library.recipe.rules->constants, constant.name)) {
    library.constants.push_back(std::move(constant));
  }
}

void add_members_of_unnamed_enums(Library& library) {
  for (const auto& declaration : library.declarations.enums) {
    if (!declaration.own || !declaration.spelling.empty()) {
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
    if (macro.kind != c::Macro::Value::none) {
      add_constant(library, {.name = macro.name, .kind = macro.kind, .value = macro.value});
    } else if (!bound_functions.contains(macro.expansion)) {
      library.skipped.push_back({.kind = Skipped::Kind::macro,
                                 .declaration = &macro,
                                 .reason = "it is neither a constant nor a name for a bound function"});
    }
  }
}

void skip_variables(Library& library) {
  for (const auto& variable : library.declarations.variables) {
    library.skipped.push_back(
        {.kind = Skipped::Kind::variable, .declaration = &variable, .reason = "variables are not bound"});
  }
}

} // namespace

Library build(const Recipe& recipe, int cuda_major, const c::Declarations& declarations,
              const c::Declarations* variant) {
  Library library = {.recipe = recipe, .cuda_major = cuda_major, .declarations = declarations};
  Usage usage;
  Types types(library, usage);
  types.add_own();
  add_functions(library, types, usage);
  choose_lookups(library, variant);
  const std::optional<StatusRule>& status = recipe.rules->status;
  if (status && (!status->is_assumed || std::ranges::any_of(library.functions, &Function::returns_status))) {
    library.status = describe_status(library, types);
  }
  add_members_of_unnamed_enums(library);
  add_macros(library);
  skip_variables(library);
  library.unused_rules = usage.finish();
  return library;
}

} // namespace orchestrate::model
