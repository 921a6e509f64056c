// Takes a function's parameters through each source of knowledge about them, in order.

#include "bindgen/model/parameters.hpp"

#include "bindgen/model/annotations.hpp"
#include "bindgen/model/inference.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

void add_declared_parameters(Function& function, Types& types) {
  function.parameters.reserve(function.declaration->parameters.size());
  for (const auto& declared : function.declaration->parameters) {
    std::string name = declared.name;
    if (!is_identifier(name)) {
      name = fmt::format("arg{}", function.parameters.size());
    }
    Parameter parameter = parameter_from_type(std::move(name), *declared.type, types);
    if (parameter.kind == Parameter::Kind::memory && parameter.type->is_pointer()) {
      parameter.stated_length = declared.length;
      guess_output(parameter, function, types);
    }
    function.parameters.push_back(std::move(parameter));
  }
}

std::string no_such_parameter(const Function& function, const Rule& rule, const std::string& target) {
  std::string complaint = fmt::format("{} has no parameter '{}'", function.name, target);
  if (!rule.optional) {
    Strings names;
    for (const auto& parameter : function.parameters) {
      names.push_back(parameter.name);
    }
    complaint += did_you_mean(target, names);
  }
  return complaint;
}

void annotate_parameters(Function& function, const Rule& rule, const ParameterAnnotation& annotation, Types& types,
                         Usage& usage) {
  std::string complaint = no_such_parameter(function, rule, annotation.target);
  for (auto& parameter : function.parameters) {
    if (!matches(annotation.target, parameter.name)) {
      continue;
    }
    if (const Misfit misfit = annotate_parameter(annotation, parameter, function, types)) {
      complaint = fmt::format("this does not fit '{}' of {}: {}", parameter.name, function.name, *misfit);
    } else {
      usage.mark(annotation.location, annotation.target);
    }
  }
  usage.expect(rule, annotation.location, annotation.target, std::move(complaint));
}

/// A surface does the renaming. That the parameter exists is checked here, once for all surfaces.
void check_renamed_parameter(const Function& function, const Rule& rule, const Rename& rename, Usage& usage) {
  usage.expect(rule, rule.location, rename.c_name, no_such_parameter(function, rule, rename.c_name));
  for (const auto& parameter : function.parameters) {
    if (matches(rename.c_name, parameter.name)) {
      usage.mark(rule.location, rename.c_name);
    }
  }
}

void make_length_pointer(Parameter& length, Parameter::Direction direction, Types& types) {
  length = parameter_from_type(length.name, *length.type, types);
  point_to_values(length, Parameter::Kind::single, direction, types);
  length.source = Parameter::Source::link;
}

/// A pointer to the length of something that the function writes is an output too, unless the recipe has
/// already said that the function writes it.
void settle_length_of_output(Parameter& length, Types& types) {
  const bool is_settled = length.kind == Parameter::Kind::single && length.direction != Parameter::Direction::in &&
                          length.source != Parameter::Source::guess;
  if (length.type->is_pointer() && !is_settled) {
    make_length_pointer(length, Parameter::Direction::out, types);
  }
}

/// The function must read the length of the caller's memory, so a guess that it only writes it was wrong.
void settle_length_of_input(Parameter& length, Types& types) {
  if (length.source == Parameter::Source::guess) {
    make_length_pointer(length, Parameter::Direction::in_out, types);
  }
}

/// The runtime reads the length behind such a pointer, so it must be one integer on the host.
void mark_pointer_to_length(Parameter& length) {
  if (!length.type->is_pointer()) {
    return;
  }
  length.points_to_length = true;
  if (length.kind == Parameter::Kind::memory) {
    length.place = tables::Place::host;
  }
}

/// The positions of the parameters that the length and the elements of the caller's memory depend on.
std::vector<size_t> parameters_read_for(const Parameter& owner) {
  std::vector<size_t> positions;
  if (owner.length_parameter) {
    positions.push_back(*owner.length_parameter);
  }
  for (const Formula* formula : {&owner.length_formula, &owner.element_formula}) {
    for (const tables::Step& step : formula->steps) {
      if (step.operation == tables::Operation::parameter) {
        positions.push_back(step.value);
      }
    }
  }
  return positions;
}

void settle_lengths(std::vector<Parameter>& parameters, Types& types) {
  for (const Parameter& owner : parameters) {
    if (owner.is_written_array() || owner.kind == Parameter::Kind::attribute) {
      for (const auto& position : {owner.length_parameter, owner.written_parameter}) {
        if (position) {
          settle_length_of_output(parameters[*position], types);
        }
      }
      if (owner.length_parameter) {
        mark_pointer_to_length(parameters[*owner.length_parameter]);
      }
      continue;
    }
    for (const size_t position : parameters_read_for(owner)) {
      settle_length_of_input(parameters[position], types);
      mark_pointer_to_length(parameters[position]);
    }
  }
}

/// A getter's pointer to a struct points to just one, unless an integer could count more.
void find_received_structs(Function& function, const Types& types) {
  const auto could_count = [&](const Parameter& other) {
    return (other.type->is_integer() && !types.is_handle(*other.type)) || other.type->points_to_integer();
  };
  for (Parameter& parameter : function.parameters) {
    if (parameter.value.scalar != Scalar::record || parameter.direction == Parameter::Direction::in) {
      continue;
    }
    if (parameter.kind == Parameter::Kind::single) {
      parameter.receives_struct = true;
    } else if (parameter.kind == Parameter::Kind::memory && parameter.source == Parameter::Source::type) {
      parameter.receives_struct =
          std::ranges::none_of(function.parameters, could_count) && name_has_word(function, "get", types.recipe());
    }
  }
}

void apply_annotations(Function& function, bool only_adding, Types& types, Usage& usage) {
  for (const auto* rule : function.rules) {
    for (const auto& annotation : rule->annotations) {
      if (annotation.only_adds() == only_adding) {
        annotate_parameters(function, *rule, annotation, types, usage);
      }
    }
  }
}

/// A rule has the last word. With none, a function's one CUDA stream is taken for that of its work on its memory.
void settle_stream(Function& function, const DeclarationRules& rules) {
  std::optional<bool> is_stated;
  for (const auto* rule : function.rules) {
    is_stated = rule->has_stream ? rule->has_stream : is_stated;
  }
  const auto is_cuda_stream = [](const Parameter& each) { return each.type->has_alias({"cudaStream_t", "CUstream"}); };
  const bool is_found = rules.finds_streams && std::ranges::count_if(function.parameters, is_cuda_stream) == 1 &&
                        std::ranges::count(function.parameters, Parameter::Kind::memory, &Parameter::kind) > 0;
  for (Parameter& parameter : function.parameters) {
    parameter.is_stream = is_stated ? *is_stated && parameter.is_stream : is_found && is_cuda_stream(parameter);
  }
}

} // namespace

void describe_parameters(Function& function, Types& types, Usage& usage) {
  add_declared_parameters(function, types);
  apply_annotations(function, /*only_adding=*/false, types, usage);
  apply_annotations(function, /*only_adding=*/true, types, usage);
  for (const auto* rule : function.rules) {
    for (const auto& rename : rule->renames) {
      check_renamed_parameter(function, *rule, rename, usage);
    }
  }
  settle_lengths(function.parameters, types);
  find_received_structs(function, types);
  settle_stream(function, *types.recipe().rules);
}

} // namespace orchestrate::model
