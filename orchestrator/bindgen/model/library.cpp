// Builds the model step by step.

#include "bindgen/model/library.hpp"

#include "bindgen/model/constants.hpp"
#include "bindgen/model/functions.hpp"
#include "bindgen/model/status.hpp"
#include "bindgen/model/symbols.hpp"
#include "bindgen/model/types.hpp"
#include "bindgen/model/usage.hpp"

namespace orchestrate::model {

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
  add_constants_and_variables(library, types);
  for (const auto& place : declarations.unreadable) {
    library.skipped.push_back({.kind = Skipped::Kind::unreadable, .declaration = &place, .reason = place.problem});
  }
  library.unused_rules = usage.finish();
  return library;
}

} // namespace orchestrate::model
