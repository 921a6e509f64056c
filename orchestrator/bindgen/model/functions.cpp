// Chooses the functions to bind, and links each to the others that it needs.

#include "bindgen/model/functions.hpp"

#include "bindgen/model/parameters.hpp"
#include "bindgen/model/status.hpp"
#include "bindgen/model/symbols.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

/// Names to positions among the library's functions.
using Positions = std::map<std::string, size_t>;

void skip_function(Library& library, const Function& function, std::string reason) {
  library.skipped.push_back(
      {.kind = Skipped::Kind::function, .declaration = function.declaration, .reason = std::move(reason)});
}

std::optional<std::string> reason_to_skip(const Function& function, Types& types) {
  const c::Function& declaration = *function.declaration;
  if (std::string stated = last_of(function.rules, &Rule::skip); !stated.empty()) {
    return stated;
  }
  if (!declaration.problem.empty()) {
    return declaration.problem;
  }
  if (declaration.is_inline && !declaration.only_forwards && types.declarations().is_c_alone) {
    return "it is inline, in a header that cannot be compiled as C++";
  }
  if (declaration.is_variadic) {
    return "it takes variable arguments";
  }
  if (declaration.parameters.size() >= tables::most_parameters) {
    return fmt::format("it has more than {} parameters", tables::most_parameters - 1);
  }
  for (const auto& parameter : declaration.parameters) {
    if (!types.can_be_passed(*parameter.type)) {
      return fmt::format("the type of '{}' has no Python form", parameter.name);
    }
  }
  if (!declaration.result->is_void() && !types.can_be_passed(*declaration.result)) {
    return "the type of its result has no Python form";
  }
  return std::nullopt;
}

void describe_result(Function& function, Types& types) {
  function.result = types.value_of(*function.declaration->result);
  function.returns_status = is_status(*function.declaration->result, *types.recipe().rules);
  for (const auto* rule : function.rules) {
    function.negative_fails = rule->negative_fails.value_or(function.negative_fails);
    const c::Type& result = *function.declaration->result;
    if (function.negative_fails && (function.returns_status || !result.is_integer() || !result.is_signed)) {
      rule->location.fail(fmt::format("`negative-fails` is for a function that returns a signed integer and no "
                                      "status, and {} does not",
                                      function.name));
    }
    for (const auto& name : rule->allowed_statuses) {
      // An optional rule may name a status that this version lacks.
      if (!rule->optional || types.integer_named(name)) {
        function.allowed_statuses.push_back(status_named(name, rule->location, types));
      }
    }
  }
}

/// The functions that the library's file must provide, by their declared names.
Positions exported_functions(const Library& library) {
  Positions exported;
  for (size_t i = 0; i < library.functions.size(); ++i) {
    const c::Function& declaration = *library.functions[i].declaration;
    if (!declaration.is_inline) {
      exported[declaration.name] = i;
    }
  }
  return exported;
}

/// A wrapper is compiled into the loader, so all that it calls must be bound too.
void skip_wrappers_of_unbound_functions(Library& library) {
  const Positions exported = exported_functions(library);
  std::erase_if(library.functions, [&](const Function& function) {
    if (!function.is_wrapper) {
      return false;
    }
    for (const auto& callee : function.declaration->callees) {
      if (!exported.contains(callee)) {
        skip_function(library, function, fmt::format("it is inline and uses {}, which is not bound", callee));
        return true;
      }
    }
    return false;
  });
}

void link_wrappers(Library& library) {
  const Positions exported = exported_functions(library);
  for (Function& function : library.functions) {
    if (!function.is_wrapper) {
      continue;
    }
    for (const auto& callee : function.declaration->callees) {
      function.needs.push_back(exported.at(callee));
    }
  }
}

/// A size function takes the leading parameters of the function that it measures, then its output.
bool can_measure(const Function& sizer, const Function& function, const Parameter& array) {
  if (sizer.parameters.empty() || sizer.parameters.size() > function.parameters.size()) {
    return false;
  }
  for (size_t i = 0; i + 1 < sizer.parameters.size(); ++i) {
    const Parameter& passed_on = function.parameters[i];
    if (&passed_on == &array || scalar_of(*passed_on.type) != scalar_of(*sizer.parameters[i].type)) {
      return false;
    }
  }
  return sizer.parameters.back().type->points_to_integer();
}

void link_size_functions(Library& library) {
  std::map<std::string_view, size_t> positions;
  for (size_t i = 0; i < library.functions.size(); ++i) {
    positions.emplace(library.functions[i].name, i);
  }
  for (Function& function : library.functions) {
    for (Parameter& array : function.parameters) {
      if (!array.annotation || array.annotation->size_function.empty()) {
        continue;
      }
      const std::string name = replace_all(array.annotation->size_function, "{name}", function.name);
      const auto sizer = positions.find(name);
      if (sizer == positions.end() || !can_measure(library.functions[sizer->second], function, array)) {
        library.recipe.location.fail(
            fmt::format("the size-call of {}, '{}', must be a bound function that takes the same leading "
                        "parameters and then a pointer to an integer",
                        function.name, name));
      }
      // The runtime keeps room for a number or a pointer alone when it asks for a size.
      if (library.functions[sizer->second].result.scalar == Scalar::record) {
        library.recipe.location.fail(
            fmt::format("the size-call of {}, '{}', returns a struct, which is not supported even as a status; "
                        "drop the size-call and pass the buffer, or give a `capacity`",
                        function.name, name));
      }
      array.size_function = sizer->second;
    }
  }
}

/// The bound function of that name, if its first parameter could be a handle.
std::optional<size_t> find_function_of_handle(const Library& library, const std::string& name) {
  const auto found = std::ranges::find(library.functions, name, &Function::name);
  if (found == library.functions.end() || found->parameters.empty()) {
    return std::nullopt;
  }
  const c::Type& first = *found->parameters.front().type;
  if (!first.is_integer() && !first.is_pointer()) {
    return std::nullopt;
  }
  return found - library.functions.begin();
}

void link_ending_functions(Library& library) {
  for (Function& function : library.functions) {
    for (Parameter& parameter : function.parameters) {
      if (!parameter.outlives || parameter.outlives->ending_function.empty()) {
        continue;
      }
      const std::string& name = parameter.outlives->ending_function;
      parameter.ending_function = find_function_of_handle(library, name);
      if (!parameter.ending_function) {
        parameter.outlives->location.fail(fmt::format(
            "'{}' is no bound function that takes a handle first; with `true` the memory is kept for good", name));
      }
      library.functions[*parameter.ending_function].ends_a_use = true;
    }
  }
}

void link_pointer_mode(Library& library, const PointerModeRule& rule, const Types& types) {
  const auto position = find_function_of_handle(library, rule.function);
  const auto writes_mode = [](const Function& function) {
    return function.parameters.size() == 2 && function.result.scalar != Scalar::record &&
           function.parameters[1].type->is_pointer() && function.parameters[1].type->inner->size == sizeof(int32_t);
  };
  if (!position || !writes_mode(library.functions[*position])) {
    rule.location.fail(
        fmt::format("'{}' must be a bound function that takes a handle and a pointer to an enum", rule.function));
  }
  library.pointer_mode = {.function = *position, .host = status_named(rule.host, rule.location, types)};
}

} // namespace

void add_functions(Library& library, Types& types, Usage& usage) {
  std::vector<Function> candidates = public_functions(library.declarations, library.skipped);
  Strings names;
  for (const auto& function : candidates) {
    append(names, {function.name, function.declaration->name});
  }
  const RuleIndex<FunctionRule> index(library.recipe.rules->functions, usage, names, "function");
  library.functions.reserve(candidates.size());
  for (Function& function : candidates) {
    const c::Function& declaration = *function.declaration;
    function.rules = index.find({function.name, declaration.name});
    if (auto reason = reason_to_skip(function, types)) {
      skip_function(library, function, std::move(*reason));
      continue;
    }
    function.doc = read_comment(declaration.comment);
    function.is_wrapper = declaration.is_inline && !declaration.only_forwards;
    describe_result(function, types);
    describe_parameters(function, types, usage);
    library.functions.push_back(std::move(function));
  }
  skip_wrappers_of_unbound_functions(library);
  // From here on, positions are final.
  link_wrappers(library);
  link_size_functions(library);
  link_ending_functions(library);
  if (const auto& rule = library.recipe.rules->pointer_mode) {
    link_pointer_mode(library, *rule, types);
  }
}

} // namespace orchestrate::model
