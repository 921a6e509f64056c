// The signatures and sentences that a module's docstrings and its stub share.

#include "bindgen/emit/python.hpp"

#include "bindgen/surface/calls.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

Strings result_names(const surface::Function& function, surface::CallForm form) {
  Strings names;
  if (surface::returns_result(function)) {
    names.emplace_back(function.raises ? "the status" : "the result");
  }
  for (const auto* parameter : surface::returned_parameters(function, form)) {
    names.push_back(parameter->name);
  }
  return names;
}

std::string as_returned(const Strings& names) {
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
    if (parameter.is_optional()) {
      shown.push_back(parameter.name + "=None");
      is_past_optional = true;
    } else if (is_past_optional) {
      shown.push_back(parameter.name + "=...");
    } else {
      shown.push_back(parameter.name);
    }
  }
  return shown;
}

std::string describe_results(const surface::Function& function) {
  const Strings full = result_names(function, surface::CallForm::full);
  Strings optional;
  for (const auto& parameter : function.parameters) {
    if (parameter.is_optional()) {
      optional.push_back(parameter.name);
    }
  }
  if (!optional.empty()) {
    return fmt::format("Returns {}. Called without {}, it returns {}.", as_returned(full), join(optional, ", "),
                       as_returned(result_names(function, surface::CallForm::shortest)));
  }
  if (full.empty()) {
    return {};
  }
  return fmt::format("Returns {}.", as_returned(full));
}

std::string paragraphs(Strings parts) {
  std::erase(parts, "");
  return join(parts, "\n\n");
}

} // namespace orchestrate::emit
