// The signatures and sentences that a module's docstrings and its stub share.

#include "bindgen/emit/python.hpp"

#include "bindgen/surface/calls.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

Strings result_names(const surface::Function& function, surface::CallForm form) {
  Strings names;
  if (function.leads_with_success) {
    names.emplace_back("success");
  }
  if (surface::returns_result(function)) {
    names.emplace_back(function.raises ? "the status" : "the result");
  }
  for (const auto* parameter : surface::returned_parameters(function, form)) {
    names.push_back(parameter->name);
  }
  return names;
}

std::string as_returned(const surface::Function& function, const Strings& names) {
  if (function.returns_tuple) {
    return "(" + join(names, ", ") + (names.size() == 1 ? ",)" : ")");
  }
  if (names.empty()) {
    return "None";
  }
  return names.size() == 1 ? names[0] : "(" + join(names, ", ") + ")";
}

} // namespace

Strings signature_parameters(const surface::Function& function) {
  Strings shown;
  bool is_past_optional = false;
  for (const auto& parameter : function.parameters) {
    if (parameter.is_hidden()) {
      continue;
    }
    if (surface::is_left_out(parameter, surface::CallForm::without_counts)) {
      shown.push_back(parameter.name + (function.returns_tuple ? "=0" : "=None"));
      is_past_optional = true;
    } else if (is_past_optional) {
      shown.push_back(parameter.name + "=...");
    } else {
      shown.push_back(parameter.name);
    }
  }
  return shown;
}

Strings call_forms(const surface::Function& function) {
  Strings calls;
  for (const surface::CallForm form : surface::distinct_forms(function)) {
    Strings passed;
    for (const auto& parameter : function.parameters) {
      if (!surface::is_left_out(parameter, form)) {
        passed.push_back(parameter.name);
      }
    }
    const Strings results = result_names(function, form);
    calls.insert(calls.begin(), fmt::format("{}({}){}", function.name, join(passed, ", "),
                                            results.empty() ? "" : " -> " + as_returned(function, results)));
  }
  return calls;
}

bool takes_number(const surface::Parameter& parameter) {
  if (parameter.role != surface::Role::pointer) {
    return false;
  }
  const model::Parameter& facts = *parameter.facts;
  const bool may_be_real = facts.element >= tables::ElementKind::floating || !facts.element_formula.empty();
  return may_be_real && facts.stated_length == 1 && !parameter.has(tables::parameter_flag::writable);
}

std::string describe_results(const surface::Function& function) {
  using surface::CallForm;
  const std::vector<CallForm> forms = surface::distinct_forms(function);
  const Strings full = result_names(function, CallForm::full);
  if (forms.size() == 1 && full.empty()) {
    return {};
  }
  std::string text = fmt::format("Returns {}.", as_returned(function, full));
  if (function.returns_tuple) {
    return text + (function.raises && full.size() > 1 ? " After a failure, all but the status are None." : "");
  }
  const auto is_stream = [](const surface::Parameter& each) {
    return each.has(tables::parameter_flag::current_stream);
  };
  if (const auto stream = std::ranges::find_if(function.parameters, is_stream); stream != function.parameters.end()) {
    text += fmt::format(" By default {} is the current one of the arrays, on their device.", stream->name);
  }
  bool is_first = true;
  for (size_t i = 1; i < forms.size(); ++i) {
    Strings names;
    for (const auto& parameter : function.parameters) {
      if (surface::is_left_out(parameter, forms[i]) && !surface::is_left_out(parameter, forms[i - 1]) &&
          !is_stream(parameter)) {
        names.push_back(parameter.name);
      }
    }
    if (names.empty()) {
      continue;
    }
    text += fmt::format(" Called without {}{}, it ", join(names, ", "), is_first ? "" : " too");
    is_first = false;
    if (forms[i] == CallForm::without_counts) {
      text += "measures the arrays.";
    } else {
      text += fmt::format("returns {}.", as_returned(function, result_names(function, forms[i])));
    }
  }
  return text;
}

std::string paragraphs(Strings parts) {
  std::erase(parts, "");
  return join(parts, "\n\n");
}

} // namespace orchestrate::emit
