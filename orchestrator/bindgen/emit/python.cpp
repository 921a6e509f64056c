#include "bindgen/emit/python.hpp"

#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {

std::string python_constant(const model::Constant& constant) {
  switch (constant.kind) {
  case c::Macro::Value::string: return quote(constant.value);
  case c::Macro::Value::floating: return fmt::format("float(\"{}\")", constant.value);
  default: return constant.value;
  }
}

Strings signature_parameters(const model::Function& function) {
  Strings names;
  bool past_optional = false;
  for (const auto& parameter : function.parameters) {
    if (!parameter.hidden()) {
      past_optional = past_optional || parameter.optional();
      names.push_back(parameter.name + (parameter.optional() ? "=None" : past_optional ? "=..." : ""));
    }
  }
  return names;
}

std::vector<const model::Parameter*> returned_parameters(const model::Function& function, bool short_form) {
  using model::Role;
  const auto is_length = [&](int index) {
    return short_form && std::ranges::any_of(function.parameters, [&](const model::Parameter& owner) {
             return (owner.role == Role::fill || owner.role == Role::attribute) &&
                    (owner.count == index || owner.written == index);
           });
  };
  std::vector<const model::Parameter*> returned;
  for (int i = 0; i < static_cast<int>(function.parameters.size()); ++i) {
    const model::Parameter& parameter = function.parameters[i];
    const bool omitted = parameter.hidden() || (short_form && parameter.optional());
    if ((parameter.role == Role::update || (omitted && parameter.role != Role::value)) && !is_length(i)) {
      returned.push_back(&parameter);
    }
  }
  return returned;
}

bool returns_result(const model::Function& function) {
  return function.checks_status ? !function.allowed_statuses.empty() : function.result.scalar != model::Scalar::none;
}

std::string describe_results(const model::Function& function) {
  const auto results = [&](bool short_form) {
    Strings names;
    if (returns_result(function)) {
      names.emplace_back(function.checks_status ? "the status" : "the result");
    }
    for (const auto* parameter : returned_parameters(function, short_form)) {
      names.push_back(parameter->name);
    }
    return names.empty() ? "None" : names.size() == 1 ? names[0] : "(" + join(names, ", ") + ")";
  };
  Strings optional;
  for (const auto& parameter : function.parameters) {
    if (parameter.optional()) {
      optional.push_back(parameter.name);
    }
  }
  if (!optional.empty()) {
    return fmt::format("Returns {}. Called without {}, it returns {}.", results(false), join(optional, ", "),
                       results(true));
  }
  return results(false) == "None" ? "" : fmt::format("Returns {}.", results(false));
}

} // namespace orchestrate::emit
