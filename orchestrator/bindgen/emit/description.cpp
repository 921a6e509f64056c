#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/definitions.hpp"
#include "bindgen/emit/emit.hpp"
#include "bindgen/emit/python.hpp"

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

json describe_parameter(const model::Parameter& parameter, const Speller& speller) {
  static constexpr std::array roles = {"value",    "pointer",          "string",   "struct", "reads",
                                       "updates",  "output",           "array",    "fill",   "view",
                                       "callback", "kernel-arguments", "attribute"};
  return {{"name", parameter.name},
          {"c_name", parameter.c_name},
          {"type", parameter.type ? speller(*parameter.type) : ""},
          {"resolved_type", parameter.type ? resolved(*parameter.type) : ""},
          {"role", roles.at(static_cast<size_t>(parameter.role))},
          {"scalar", scalar_name(parameter.value.scalar)},
          {"class", parameter.value.type},
          {"passed", parameter.hidden()     ? "never"
                     : parameter.optional() ? "optionally"
                                            : "always"},
          {"writable", parameter.has(tables::parameter_flag::writable)},
          {"length", parameter.count},
          {"raw", parameter.role == model::Role::pointer && !parameter.explained},
          {"guessed", parameter.guessed}};
}

json describe_function(const model::Function& function, const Speller& speller) {
  json parameters = json::array();
  for (const auto& parameter : function.parameters) {
    parameters.push_back(describe_parameter(parameter, speller));
  }
  Strings returned;
  if (returns_result(function)) {
    returned.emplace_back("(result)");
  }
  for (const auto* parameter : returned_parameters(function, true)) {
    returned.push_back(parameter->name);
  }
  return {{"name", function.name},
          {"aliases", function.aliases},
          {"symbol", function.is_wrapper ? "" : function.usual.symbols[0]},
          {"variant_symbol", function.is_wrapper ? "" : function.variant.symbols[0]},
          {"abi_version", function.usual.version},
          {"prototype", speller.prototype(function.declaration, function.c_name)},
          {"cython_signature", cython_signature(speller, function.declaration)},
          {"result", resolved(*function.declaration.result)},
          {"result_scalar", scalar_name(function.result.scalar)},
          {"result_class", function.result.type},
          {"parameters", parameters},
          {"returns", returned},
          {"raises", function.checks_status},
          {"releases_gil", function.release_gil}};
}

} // namespace

std::string description(const model::Library& library) {
  const Speller speller(library);
  json described = {{"functions", json::object()},    {"enums", json::object()},
                    {"structs", json::object()},      {"constants", json::object()},
                    {"typedefs", json::object()},     {"skipped", json::array()},
                    {"unused_rules", library.unused}, {"exception", library.status ? library.status->exception : ""}};
  for (const auto& function : library.functions) {
    described["functions"][function.c_name] = describe_function(function, speller);
  }
  for (const auto& made : library.enums) {
    json members = json::object();
    for (size_t i = 0; i < made.members.size(); ++i) {
      members[made.declaration.members[i].name] = {{"name", made.members[i].name},
                                                   {"value", json::parse(made.members[i].value)},
                                                   {"value_type", made.members[i].value_type}};
    }
    described["enums"][made.declaration.name] = {{"name", made.name}, {"aliases", made.aliases}, {"members", members}};
  }
  for (const auto& record : library.records) {
    json fields = json::object();
    for (const auto& field : record.fields) {
      fields[field.declaration.name] = {{"name", field.name},
                                        {"type", resolved(*field.declaration.type)},
                                        {"kind", field_kind_name(field.kind)},
                                        {"scalar", scalar_name(field.value.scalar)},
                                        {"class", field.value.type},
                                        {"offset_bits", field.declaration.offset_bits},
                                        {"width_bits", field.declaration.width_bits}};
    }
    described["structs"][record.declaration.name] = {{"name", record.name},
                                                     {"aliases", record.aliases},
                                                     {"c_aliases", record.declaration.aliases},
                                                     {"size", record.declaration.size},
                                                     {"alignment", record.declaration.alignment},
                                                     {"fields", fields}};
  }
  for (const auto& type : library.declarations.typedefs) {
    described["typedefs"][type->alias] = resolved(*type);
  }
  for (const auto& constant : library.constants) {
    described["constants"][constant.c_name] = {{"name", constant.name}, {"value", constant.value}};
  }
  for (const auto& [kind, declaration, reason] : library.skipped) {
    described["skipped"].push_back(
        {{"kind", kind},
         {"name", declaration.name},
         {"reason", reason},
         {"place", fmt::format("{}:{}", declaration.file.substr(declaration.file.rfind('/') + 1), declaration.line)}});
  }
  return described.dump(-1, ' ', false, json::error_handler_t::replace);
}

} // namespace orchestrate::emit
