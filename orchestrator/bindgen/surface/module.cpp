// Builds Python's view of a library from its model.

#include "bindgen/surface/module.hpp"

#include "bindgen/surface/calls.hpp"
#include "bindgen/surface/classes.hpp"
#include "bindgen/surface/exports.hpp"
#include "bindgen/surface/naming.hpp"

namespace orchestrate::surface {
namespace {

Exception make_exception(const Module& module, const ClassNames& classes) {
  const Recipe& recipe = module.library.recipe;
  const model::Status& status = *module.library.status;
  Exception exception = {
      .facts = &status, .name = recipe.rules->status->exception, .status = classes.value_of(status.value)};
  if (exception.name.empty()) {
    // With no prefixes, since the library's name usually is one.
    exception.name = Naming().class_name(recipe.name) + "Error";
  }
  if (status.message_function) {
    exception.message_function = module.functions[*status.message_function].name;
  }
  return exception;
}

} // namespace

Module build(const model::Library& library) {
  const Naming naming = {.prefixes = library.recipe.prefixes, .words = library.recipe.rules->words};
  const ClassNames classes(library, naming);
  Module module = {.library = library};
  for (const auto& facts : library.enums) {
    module.enums.push_back(make_enum_class(facts, library.recipe, naming, classes));
  }
  for (const auto& facts : library.records) {
    module.structs.push_back(make_struct_class(facts, library.recipe, naming, classes));
  }
  module.functions.reserve(library.functions.size());
  for (const auto& facts : library.functions) {
    module.functions.push_back(make_function(facts, library.recipe, naming, classes));
  }
  for (const auto& facts : library.constants) {
    module.constants.push_back(
        {.facts = &facts,
         .name = facts.is_variable ? naming.variable_name(facts.name) : naming.constant_name(facts.name)});
  }
  for (const auto& facts : library.variables) {
    module.variables.push_back({.facts = &facts,
                                .field = {.facts = &facts.field,
                                          .name = naming.variable_name(facts.declaration->name),
                                          .value = classes.value_of(facts.field.value)}});
  }
  if (library.status) {
    module.exception = make_exception(module, classes);
  }
  settle_exports(module);
  return module;
}

} // namespace orchestrate::surface
