// Decides how each function is called from Python, given what its parameters are in C.

#include "bindgen/surface/calls.hpp"

#include "bindgen/model/formulas.hpp"
#include "bindgen/model/rule_index.hpp"
#include "bindgen/surface/classic_calls.hpp"

#include <set>

namespace orchestrate::surface {
namespace {

namespace flag = tables::parameter_flag;
using Direction = model::Parameter::Direction;
using Source = model::Parameter::Source;

Role role_of_single(Direction direction) {
  switch (direction) {
  case Direction::out: return Role::output;
  case Direction::in_out: return Role::update;
  default: return Role::reference;
  }
}

Role role_of(const model::Parameter& facts) {
  using Kind = model::Parameter::Kind;
  switch (facts.kind) {
  case Kind::value: return Role::value;
  case Kind::record: return Role::record;
  case Kind::string: return Role::text;
  case Kind::callback: return Role::callback;
  case Kind::memory: return Role::pointer;
  case Kind::single: return role_of_single(facts.direction);
  case Kind::array: return facts.is_written_array() ? Role::fill : Role::array;
  case Kind::table: return Role::view;
  case Kind::kernel_arguments: return Role::kernel_arguments;
  case Kind::attribute: return Role::attribute;
  }
  return Role::pointer;
}

/// Whether a caller has no reason ever to pass memory for this output.
bool is_always_returned(const model::Parameter& output) {
  switch (output.source) {
  case Source::recipe: return output.annotation->kind == ParameterAnnotation::Kind::returns;
  // A struct may carry input too, so it stays a parameter.
  case Source::guess: return output.value.scalar != Scalar::record;
  default: return false;
  }
}

uint16_t fill_flags(const model::Parameter& facts) {
  uint16_t flags = flag::optional | flag::writable;
  if (facts.contents == model::Parameter::Contents::text) {
    flags |= flag::as_text;
  } else if (facts.contents == model::Parameter::Contents::bytes) {
    flags |= flag::as_bytes;
  }
  if (facts.size_function) {
    flags |= flag::size_call;
  }
  return flags;
}

uint16_t flags_of(const model::Parameter& facts, Role role) {
  switch (role) {
  case Role::output: return flag::writable | (is_always_returned(facts) ? flag::hidden : flag::optional);
  // The caller passes a value and no memory, so the flag matters only to descriptions. Those that users have
  // saved show it only for an update that the recipe states.
  case Role::update: return facts.source == Source::recipe ? flag::writable : 0;
  case Role::fill: return fill_flags(facts);
  case Role::attribute: return facts.direction == Direction::out ? flag::optional | flag::writable : 0;
  case Role::array: return facts.type->inner->is_const || facts.value.scalar == Scalar::string ? 0 : flag::written_back;
  case Role::view: return flag::hidden;
  default: return facts.direction == Direction::in ? 0 : flag::writable;
  }
}

bool is_scalar_result(const model::Parameter& facts) {
  return facts.annotation && facts.annotation->kind == ParameterAnnotation::Kind::scalar &&
         facts.direction != Direction::in;
}

/// The flags that only repeat a fact, whatever the role.
uint16_t flags_of_facts(const model::Parameter& facts) {
  const std::pair<bool, uint16_t> meanings[] = {
      {facts.is_nullable, flag::nullable},
      {facts.length_is_in_bytes, flag::counts_bytes},
      {is_scalar_result(facts), flag::scalar_result},
      {facts.is_optional_scalar, flag::optional},
      {facts.is_stream, flag::optional | flag::current_stream},
      {facts.points_to_length, flag::points_to_count},
      {facts.outlives != nullptr, flag::outlives},
      {facts.receives_struct, flag::receives_struct},
      {facts.points_to_pointers, flag::points_to_pointers},
  };
  uint16_t flags = 0;
  for (const auto& [is_so, flag] : meanings) {
    flags |= is_so ? flag : 0;
  }
  return flags;
}

std::string choose_parameter_name(const std::string& c_name, const model::Function& owner, const Naming& naming) {
  std::string name = naming.parameter_name(naming.keeps_c_names ? classic_parameter_name(c_name) : c_name);
  for (const auto* rule : owner.rules) {
    for (const auto& rename : rule->renames) {
      if (matches(rename.c_name, c_name)) {
        name = rename.name;
      }
    }
  }
  return name;
}

Parameter make_parameter(const model::Parameter& facts, const model::Function& owner, const Naming& naming,
                         const ClassNames& classes) {
  const Role role = role_of(facts);
  // Of a pointer it is the class of what it points to that counts.
  const c::Type* const value_type = role == Role::value ? facts.type : facts.type->inner.get();
  Value value = classes.value_of(facts.value, value_type);
  if (role == Role::pointer && value.class_name.empty() && value_type) {
    value.class_name = classes.handles.name_for(*value_type);
  }
  return {.facts = &facts,
          .name = choose_parameter_name(facts.name, owner, naming),
          .role = role,
          .value = std::move(value),
          .flags = static_cast<uint16_t>(flags_of(facts, role) | flags_of_facts(facts)),
          .length_parameter = facts.length_parameter};
}

/// A length that is passed by value may be left out if the runtime can tell it.
void make_known_lengths_optional(std::vector<Parameter>& parameters) {
  for (const Parameter& owner : parameters) {
    const bool is_measured = owner.role == Role::fill && (owner.facts->stated_length > 0 || owner.facts->size_function);
    if (!owner.length_parameter || (!is_measured && owner.role != Role::attribute)) {
      continue;
    }
    Parameter& length = parameters[*owner.length_parameter];
    if (!length.facts->type->is_pointer()) {
      length.flags |= flag::optional;
    }
  }
}

/// The count of the caller's own array may be left out, since the array tells it.
void mark_implied_counts(std::vector<Parameter>& parameters) {
  for (const Parameter& owner : parameters) {
    const auto position =
        owner.length_parameter ? owner.length_parameter : model::count_of_vector(owner.facts->length_formula);
    if (!position || (owner.role != Role::pointer && owner.role != Role::array)) {
      continue;
    }
    Parameter& count = parameters[*position];
    if (count.role == Role::value && !count.is_optional()) {
      count.flags |= flag::implied_count;
    }
  }
}

/// Each view gets a parameter, `size`, by which the caller asks for a copy of that many rows.
void add_view_sizes(std::vector<Parameter>& parameters) {
  const size_t declared = parameters.size();
  for (size_t i = 0; i < declared; ++i) {
    if (parameters[i].role == Role::view) {
      parameters[i].length_parameter = parameters.size();
      parameters.push_back({.name = "size", .value = {.scalar = Scalar::uint64}, .flags = flag::optional});
    }
  }
}

/// C tells `n` from `N`, and snake case does not.
void make_names_distinct(std::vector<Parameter>& parameters) {
  std::set<std::string> taken;
  for (auto& parameter : parameters) {
    while (!taken.insert(parameter.name).second) {
      parameter.name += '_';
    }
  }
}

/// Whether the parameter at `position` only says how long a fill or an attribute is.
bool measures_a_result(const Function& function, size_t position) {
  return std::ranges::any_of(function.parameters, [&](const Parameter& owner) {
    return (owner.role == Role::fill || owner.role == Role::attribute) &&
           (owner.length_parameter == position || owner.facts->written_parameter == position);
  });
}

} // namespace

Function make_function(const model::Function& facts, const model::Library& library, const Naming& naming,
                       const ClassNames& classes) {
  const Recipe& recipe = library.recipe;
  Function function = {.facts = &facts,
                       .name = model::last_of(facts.rules, &Rule::name),
                       .result = classes.value_of(facts.result, facts.declaration->result.get())};
  if (function.name.empty()) {
    function.name = naming.function_name(facts.name);
  }
  for (const auto& c_name : facts.other_names) {
    function.aliases.push_back(naming.function_name(c_name));
  }
  if (recipe.rules->keep_versions) {
    function.aliases.push_back(naming.function_name(facts.declaration->name));
  }

  bool may_raise = true;
  for (const auto* rule : facts.rules) {
    function.releases_gil = rule->release_gil.value_or(function.releases_gil);
    may_raise = rule->raises.value_or(may_raise);
    function.is_private = rule->is_private.value_or(function.is_private);
  }
  if (function.is_private) {
    function.name.insert(0, "_");
    function.aliases.clear();
  }
  function.raises = may_raise && facts.returns_status;

  function.parameters.reserve(facts.parameters.size());
  for (const auto& parameter : facts.parameters) {
    function.parameters.push_back(make_parameter(parameter, facts, naming, classes));
  }
  if (recipe.style == Style::classic) {
    make_classic(function, library.status.has_value());
  } else {
    make_known_lengths_optional(function.parameters);
    mark_implied_counts(function.parameters);
    add_view_sizes(function.parameters);
  }
  make_names_distinct(function.parameters);
  return function;
}

bool is_left_out(const Parameter& parameter, CallForm form) {
  return parameter.is_hidden() || (form >= CallForm::without_optional && parameter.is_optional()) ||
         (form >= CallForm::without_results && parameter.has(flag::scalar_result)) ||
         (form >= CallForm::without_counts && parameter.has(flag::implied_count));
}

std::vector<CallForm> distinct_forms(const Function& function) {
  std::vector<CallForm> forms = {CallForm::full};
  for (const CallForm form : {CallForm::without_optional, CallForm::without_results, CallForm::without_counts}) {
    const auto differs = [&](const Parameter& parameter) {
      return is_left_out(parameter, form) != is_left_out(parameter, forms.back());
    };
    if (std::ranges::any_of(function.parameters, differs)) {
      forms.push_back(form);
    }
  }
  return forms;
}

bool returns_result(const Function& function) {
  if (function.raises) {
    return function.returns_tuple || !function.facts->allowed_statuses.empty();
  }
  return function.result.scalar != Scalar::none;
}

std::vector<const Parameter*> returned_parameters(const Function& function, CallForm form) {
  std::vector<const Parameter*> returned;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Parameter& parameter = function.parameters[i];
    const bool has_new_value =
        parameter.role == Role::update || (is_left_out(parameter, form) && parameter.role != Role::value);
    // A list or a string that is returned knows its own length.
    if (has_new_value && (function.returns_tuple || form == CallForm::full || !measures_a_result(function, i))) {
      returned.push_back(&parameter);
    }
  }
  return returned;
}

} // namespace orchestrate::surface
