// Describes a library's API as JSON, for `coverage`, `diff` and `init --header`. Users save descriptions and
// compare later versions with them, so the keys and words here must stay as they are.

#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "bindgen/surface/calls.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace orchestrate::emit {
namespace {

using nlohmann::json;

/// A type with every typedef resolved, so that only a real change shows as one.
std::string resolved(const c::Type& type) {
  return c::spell(unqualified(type), "",
                  [](const c::Type& leaf) { return leaf.aliased ? resolved(*leaf.aliased) : leaf.name; });
}

const char* role_name(surface::Role role) {
  using surface::Role;
  switch (role) {
  case Role::value: return "value";
  case Role::pointer: return "pointer";
  case Role::text: return "string";
  case Role::record: return "struct";
  case Role::reference: return "reads";
  case Role::update: return "updates";
  case Role::output: return "output";
  case Role::array: return "array";
  case Role::fill: return "fill";
  case Role::view: return "view";
  case Role::callback: return "callback";
  case Role::kernel_arguments: return "kernel-arguments";
  case Role::attribute: return "attribute";
  }
  return "";
}

const char* skipped_kind_name(model::Skipped::Kind kind) {
  using Kind = model::Skipped::Kind;
  switch (kind) {
  case Kind::function: return "function";
  case Kind::non_api_function: return "non-API function";
  case Kind::enumeration: return "enum";
  case Kind::record: return "struct";
  case Kind::field: return "field";
  case Kind::macro: return "macro";
  case Kind::variable: return "variable";
  case Kind::unreadable: return "declaration";
  }
  return "";
}

const char* when_passed(const surface::Parameter& parameter) {
  if (parameter.is_hidden()) {
    return "never";
  }
  return parameter.is_optional() ? "optionally" : "always";
}

const char* place_name(tables::Place place) {
  switch (place) {
  case tables::Place::anywhere: return "";
  case tables::Place::host: return "host";
  case tables::Place::device: return "device";
  case tables::Place::pointer_mode: return "pointer-mode";
  }
  return "";
}

std::string length_expression(const model::Parameter& facts, const model::Function& owner) {
  if (facts.length_parameter) {
    return owner.parameters[*facts.length_parameter].name;
  }
  return facts.stated_length > 0 ? std::to_string(facts.stated_length) : facts.length_formula.text;
}

json describe_parameter(const surface::Parameter& parameter, const model::Function& owner, const Speller& speller) {
  using Source = model::Parameter::Source;
  const model::Parameter* const facts = parameter.facts;
  return {{"name", parameter.name},
          {"c_name", facts ? facts->name : ""},
          {"type", facts ? speller(*facts->type) : ""},
          {"resolved_type", facts ? resolved(*facts->type) : ""},
          {"role", role_name(parameter.role)},
          {"scalar", scalar_name(parameter.value.scalar)},
          {"class", parameter.value.class_name},
          {"passed", when_passed(parameter)},
          {"writable", parameter.has(tables::parameter_flag::writable)},
          {"length", parameter.length_parameter ? static_cast<int>(*parameter.length_parameter) : -1},
          {"length_expression", facts ? length_expression(*facts, owner) : ""},
          {"place", facts ? place_name(facts->place) : ""},
          {"elements", facts ? facts->stated_element : ""},
          {"raw", facts && facts->source == Source::none},
          {"unchecked", facts && facts->is_unchecked},
          {"guessed", facts && facts->source == Source::guess}};
}

json describe_function(const surface::Function& function, const Speller& speller) {
  const model::Function& facts = *function.facts;
  json parameters = json::array();
  for (const auto& parameter : function.parameters) {
    parameters.push_back(describe_parameter(parameter, facts, speller));
  }
  Strings returned;
  if (surface::returns_result(function)) {
    returned.emplace_back("(result)");
  }
  for (const auto* parameter : surface::returned_parameters(function, surface::CallForm::without_optional)) {
    returned.push_back(parameter->name);
  }
  return {{"name", function.name},
          {"aliases", function.aliases},
          {"symbol", facts.is_wrapper ? "" : facts.usual.symbols[0]},
          {"symbols", facts.is_wrapper ? Strings() : facts.usual.symbols},
          {"variant_symbol", facts.is_wrapper ? "" : facts.variant.symbols[0]},
          {"abi_version", facts.usual.version},
          {"prototype", speller.prototype(*facts.declaration, facts.name)},
          {"cython_signature", cython_signature(speller, *facts.declaration)},
          {"result", resolved(*facts.declaration->result)},
          {"result_scalar", scalar_name(function.result.scalar)},
          {"result_class", function.result.class_name},
          {"parameters", std::move(parameters)},
          {"returns", returned},
          {"raises", function.raises || facts.negative_fails},
          {"releases_gil", function.releases_gil}};
}

json describe_enum(const surface::EnumClass& made) {
  json members = json::object();
  for (const auto& member : made.members) {
    const c::Enumerator& declaration = *member.facts->declaration;
    // The value is parsed, since it may need all of a signed or of an unsigned 64-bit number.
    members[declaration.name] = {
        {"name", member.name}, {"value", json::parse(declaration.value)}, {"value_type", member.facts->value_type}};
  }
  return {{"name", made.name}, {"aliases", made.aliases}, {"members", std::move(members)}};
}

json describe_struct(const surface::StructClass& made) {
  json fields = json::object();
  for (const auto& field : made.fields) {
    const c::Field& declaration = *field.facts->declaration;
    fields[declaration.name] = {{"name", field.name},
                                {"type", resolved(*declaration.type)},
                                {"kind", field_kind_name(field.facts->kind)},
                                {"scalar", scalar_name(field.value.scalar)},
                                {"class", field.value.class_name},
                                {"offset_bits", declaration.offset_bits},
                                {"width_bits", declaration.width_bits}};
  }
  const c::Record& declaration = *made.facts->declaration;
  return {{"name", made.name},
          {"aliases", made.aliases},
          {"c_aliases", declaration.aliases},
          {"size", declaration.size},
          {"alignment", declaration.alignment},
          {"fields", std::move(fields)}};
}

json describe_skipped(const model::Skipped& skipped) {
  const c::Declaration& declaration = *skipped.declaration;
  std::string name = declaration.name;
  if (skipped.kind == model::Skipped::Kind::field) {
    name += "." + skipped.field;
  }
  const std::string file_name = declaration.file.substr(declaration.file.rfind('/') + 1);
  return {{"kind", skipped_kind_name(skipped.kind)},
          {"name", name},
          {"reason", skipped.reason},
          {"place", fmt::format("{}:{}", file_name, declaration.line)}};
}

} // namespace

std::string description(const surface::Module& module) {
  const model::Library& library = module.library;
  const Speller speller(library.declarations);
  json described = {{"functions", json::object()},
                    {"enums", json::object()},
                    {"structs", json::object()},
                    {"constants", json::object()},
                    {"variables", json::object()},
                    {"typedefs", json::object()},
                    {"skipped", json::array()},
                    {"warnings", library.warnings},
                    {"unused_rules", library.unused_rules},
                    {"exception", module.exception ? module.exception->name : ""}};
  for (const auto& function : module.functions) {
    described["functions"][function.facts->name] = describe_function(function, speller);
  }
  for (const auto& made : module.enums) {
    described["enums"][made.facts->declaration->name] = describe_enum(made);
  }
  for (const auto& made : module.structs) {
    described["structs"][made.facts->declaration->name] = describe_struct(made);
  }
  for (const auto& type : library.declarations.typedefs) {
    described["typedefs"][type->alias] = resolved(*type);
  }
  for (const auto& constant : module.constants) {
    described["constants"][constant.facts->name] = {{"name", constant.name}, {"value", constant.facts->value}};
  }
  for (const auto& variable : module.variables) {
    const c::Variable& declaration = *variable.facts->declaration;
    described["variables"][declaration.name] = {{"name", variable.field.name},
                                                {"type", resolved(*declaration.type)},
                                                {"const", variable.facts->is_const},
                                                {"symbol", declaration.symbol}};
  }
  for (const auto& skipped : library.skipped) {
    described["skipped"].push_back(describe_skipped(skipped));
  }
  // A header's strings may be in any encoding.
  return described.dump(-1, ' ', false, json::error_handler_t::replace);
}

} // namespace orchestrate::emit
