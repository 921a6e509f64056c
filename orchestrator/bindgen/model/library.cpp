// Builds the model step by step.

#include "bindgen/model/library.hpp"

#include "bindgen/model/constants.hpp"
#include "bindgen/model/functions.hpp"
#include "bindgen/model/status.hpp"
#include "bindgen/model/symbols.hpp"
#include "bindgen/model/types.hpp"
#include "bindgen/model/usage.hpp"

namespace orchestrate::model {

void forget_comments(Library& library, c::Declarations& declarations) {
  const auto clear_docs = [](auto& items) { std::ranges::for_each(items, [](auto& item) { item.doc = {}; }); };
  clear_docs(library.functions);
  clear_docs(library.enums);
  clear_docs(library.records);
  clear_docs(library.variables);
  const auto clear_comments = [](auto& parts) {
    std::ranges::for_each(parts, [](auto& part) { part.comment.clear(); });
  };
  std::ranges::for_each(declarations.functions, clear_comments, &c::Function::parameters);
  std::ranges::for_each(declarations.enums, clear_comments, &c::Enum::members);
  std::ranges::for_each(declarations.records, clear_comments, &c::Record::fields);
}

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
  types.add_macro_enums();
  for (const auto& place : declarations.unreadable) {
    library.skipped.push_back({.kind = Skipped::Kind::unreadable, .declaration = &place, .reason = place.problem});
  }
  library.unused_rules = usage.finish();
  return library;
}

} // namespace orchestrate::model
