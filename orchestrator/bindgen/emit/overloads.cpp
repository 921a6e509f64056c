// Says in Python's signatures what the runtime allows: that parameters may be left out wherever they stand.

#include "bindgen/emit/overloads.hpp"

#include <fmt/core.h>

#include <span>

namespace orchestrate::emit {
namespace {

struct Annotated {
  std::string name;
  std::string type;
  bool is_required = true;

  std::string plain() const { return name + ": " + type; }
  /// None leaves it out.
  std::string or_none() const { return is_required || allows_none(type) ? plain() : plain() + " | None"; }
};

std::string signature_of(const Strings& parameters, const std::string& result) {
  return fmt::format("({}) -> {}", join(parameters, ", "), result);
}

/// What a call of that form passes.
Strings parameters_of_form(const surface::Function& function, surface::CallForm form, const StubTypes& types) {
  Strings passed;
  Strings streams;
  for (const auto& parameter : function.parameters) {
    const Annotated annotated = {.name = parameter.name, .type = types.taken(parameter), .is_required = false};
    if (!surface::is_left_out(parameter, form)) {
      passed.push_back(annotated.plain());
    } else if (parameter.has(tables::parameter_flag::current_stream)) {
      // Naming the stream changes nothing else about a call.
      streams.push_back(annotated.or_none() + " = None");
    }
  }
  if (!streams.empty()) {
    passed.emplace_back("*");
    append(passed, streams);
  }
  return passed;
}

/// The first `count` must be passed. The rest have defaults where they are optional, and are keywords if any is not.
Strings parameters_with_defaults(const std::vector<Annotated>& all, size_t count) {
  Strings listed;
  for (size_t i = 0; i < all.size(); ++i) {
    if (i == count && std::ranges::any_of(std::span(all).subspan(i), &Annotated::is_required)) {
      listed.emplace_back("*");
    }
    listed.push_back(all[i].or_none() + (i >= count && !all[i].is_required ? " = None" : ""));
  }
  return listed;
}

/// For any other choice among the parameters that may be left out; the result depends on the choice. There is one
/// signature for each that may be the first not to be passed in order, until no required parameter follows.
void add_other_choices(const std::vector<Annotated>& all, const Strings& full, Strings& signatures) {
  size_t required_end = all.size();
  while (required_end > 0 && !all[required_end - 1].is_required) {
    --required_end;
  }
  for (size_t i = 0; i <= required_end; ++i) {
    if (i < required_end && all[i].is_required) {
      continue;
    }
    if (const Strings listed = parameters_with_defaults(all, i); listed != full) {
      signatures.push_back(signature_of(listed, "_typing.Any"));
    }
  }
}

/// At run time, a required parameter after an optional one shows the default `...`. stubtest then wants an overload
/// that lacks it, so here is one that no call can match.
void add_unmatchable(const std::vector<Annotated>& all, Strings& signatures) {
  const auto first_optional = std::ranges::find(all, false, &Annotated::is_required);
  if (std::ranges::none_of(first_optional, all.end(), &Annotated::is_required)) {
    return;
  }
  Strings listed;
  for (auto parameter = all.begin(); parameter <= first_optional; ++parameter) {
    listed.push_back(parameter->name + ": _typing.Never");
  }
  signatures.push_back(signature_of(listed, "_typing.Any"));
}

} // namespace

Strings overloads(const surface::Function& function, const StubTypes& types) {
  if (function.returns_tuple) {
    Strings passed;
    for (const auto& parameter : function.parameters) {
      if (!parameter.is_hidden()) {
        passed.push_back(parameter.name + ": " + types.taken(parameter) + (parameter.is_optional() ? " = 0" : ""));
      }
    }
    return {signature_of(passed, types.result(function, surface::CallForm::full))};
  }
  const std::vector<surface::CallForm> forms = surface::distinct_forms(function);
  Strings signatures;
  for (auto form = forms.rbegin(); form != forms.rend(); ++form) {
    signatures.push_back(signature_of(parameters_of_form(function, *form, types), types.result(function, *form)));
  }
  if (forms.size() == 1) {
    return signatures;
  }
  std::vector<Annotated> all;
  for (const auto& parameter : function.parameters) {
    if (!parameter.is_hidden()) {
      all.push_back({.name = parameter.name,
                     .type = types.taken(parameter),
                     .is_required = !surface::is_left_out(parameter, forms.back())});
    }
  }
  add_other_choices(all, parameters_of_form(function, surface::CallForm::full, types), signatures);
  add_unmatchable(all, signatures);
  return signatures;
}

} // namespace orchestrate::emit
