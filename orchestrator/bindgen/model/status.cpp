// Checks a recipe's `status` against the headers.

#include "bindgen/model/status.hpp"

#include "bindgen/model/formulas.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

/// The status type as some function returns it.
const c::Type& find_status_type(const Library& library, const StatusRule& rule) {
  for (const auto& function : library.declarations.functions) {
    if (is_status(*function.result, *library.recipe.rules)) {
      return *function.result;
    }
  }
  Strings results;
  for (const auto& function : library.declarations.functions) {
    append_unique(results, function.result->aliased ? function.result->alias : function.result->name);
  }
  rule.location.fail(fmt::format("no function returns the type '{}'{}", rule.type, did_you_mean(rule.type, results)));
}

size_t find_message_function(const Library& library, const StatusRule& rule) {
  const auto found = std::ranges::find(library.functions, rule.message, &Function::name);
  if (found != library.functions.end() && !found->parameters.empty()) {
    return found - library.functions.begin();
  }
  Strings names;
  for (const auto& function : library.functions) {
    names.push_back(function.name);
  }
  rule.location.fail(fmt::format("the message function '{}' is not a bound function that takes a status{}",
                                 rule.message, did_you_mean(rule.message, names)));
}

} // namespace

bool is_status(const c::Type& type, const DeclarationRules& rules) {
  if (!rules.status) {
    return false;
  }
  if (type.has_alias({rules.status->type})) {
    return true;
  }
  // Where the status is `int`, a typedef of int is some other kind of number.
  const bool is_integer_typedef = type.aliased && type.is_integer();
  return type.name == rules.status->type && !is_integer_typedef;
}

int64_t status_named(const std::string& name, const Location& location, const Types& types) {
  const auto value = types.integer_named(name);
  if (!value) {
    location.fail(fmt::format("'{}' is no enumerator or integer macro of the headers", name));
  }
  return *value;
}

Status describe_status(const Library& library, Types& types) {
  const StatusRule& rule = *library.recipe.rules->status;
  Status status;
  const c::Type* code = &find_status_type(library, rule);
  if (code->is_record()) {
    const auto& fields = types.record_of(*code).fields;
    const auto field = std::ranges::find(fields, rule.field, &c::Field::name);
    if (field == fields.end()) {
      rule.location.fail("the status is a struct, so `field` must name the member that holds the code");
    }
    code = field->type.get();
    status.field = field->name;
    status.offset = field->offset_bits / 8;
  }
  if (!code->is_integer() && !code->is_enum()) {
    rule.location.fail("a status must be an enum or an integer");
  }
  status.value = types.value_of(*code);
  for (const auto& name : rule.success) {
    status.successes.push_back(status_named(name, rule.location, types));
  }
  if (status.successes.empty()) {
    status.successes.push_back(0);
  }
  if (!rule.too_small.empty()) {
    ParsedFormula parsed = parse_formula(rule.too_small, {}, types);
    if (parsed.formula.empty()) {
      rule.location.fail(parsed.problem);
    }
    status.too_small = std::move(parsed.formula);
  }
  if (!rule.message.empty()) {
    status.message_function = find_message_function(library, rule);
  }
  return status;
}

} // namespace orchestrate::model
