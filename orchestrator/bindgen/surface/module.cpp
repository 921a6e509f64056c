// Builds Python's view of a library from its model.

#include "bindgen/surface/module.hpp"

#include "bindgen/surface/calls.hpp"
#include "bindgen/surface/classes.hpp"
#include "bindgen/surface/exports.hpp"
#include "bindgen/surface/naming.hpp"

namespace orchestrate::surface {
namespace {

/// "NotFoundError" for ERROR_NOT_FOUND. One that would hide a builtin starts as its base does.
std::string subclass_name(const std::string& member, const std::string& base) {
  constexpr const char* builtins = "Arithmetic|Assertion|Attribute|Buffer|Connection|FileExists|FileNotFound|Import|"
                                   "Index|Interrupted|Key|Lookup|Memory|Name|NotImplemented|Overflow|Permission|"
                                   "Reference|Runtime|Syntax|System|Timeout|Type|Value|";
  Strings words = split(model::snake_case(member), "_");
  std::erase(words, "error");
  const std::string stem = Naming().class_name(join(words, "_"));
  const bool needs_start = matches(builtins, stem) || !is_identifier(stem);
  return (needs_start ? base.substr(0, base.rfind("Error")) : "") + stem + "Error";
}

void add_subclasses(const Module& module, Exception& exception) {
  const auto statuses = std::ranges::find(module.enums, exception.status.class_name, &EnumClass::name);
  if (statuses == module.enums.end()) {
    module.library.recipe.rules->status->location.fail(
        "`subclasses` takes their names from an enum, and the status is none");
  }
  for (const EnumMember& member : statuses->members) {
    const c::Enumerator& declaration = *member.facts->declaration;
    if (!contains(exception.facts->successes,
                  static_cast<int64_t>(std::strtoull(declaration.value.c_str(), nullptr, 10)))) {
      exception.subclasses.emplace_back(&declaration, subclass_name(member.name, exception.name));
    }
  }
}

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
  if (recipe.rules->status->has_subclasses && !module.is_classic()) {
    add_subclasses(module, exception);
  }
  return exception;
}

} // namespace

Module build(const model::Library& library) {
  const Naming naming = {.prefixes = library.recipe.prefixes,
                         .words = library.recipe.rules->words,
                         .keeps_c_names = library.recipe.style == Style::classic};
  const ClassNames classes(library, naming);
  Module module = {.library = library, .handles = classes.handles.all()};
  for (const auto& facts : library.enums) {
    module.enums.push_back(make_enum_class(facts, library.recipe, naming, classes));
  }
  for (const auto& facts : library.records) {
    module.structs.push_back(make_struct_class(facts, library.recipe, naming, classes));
  }
  module.functions.reserve(library.functions.size());
  for (const auto& facts : library.functions) {
    module.functions.push_back(make_function(facts, library, naming, classes));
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
                                          .value = classes.value_of(facts.field.value, facts.as_field->type.get())}});
  }
  if (library.status) {
    module.exception = make_exception(module, classes);
  }
  settle_exports(module);
  return module;
}

} // namespace orchestrate::surface
