#include "bindgen/surface/comments.hpp"
#include "bindgen/surface/name_clash.hpp"
#include "bindgen/surface/naming.hpp"
#include "bindgen/surface/parameters.hpp"
#include "bindgen/surface/symbols.hpp"

#include <fmt/core.h>

namespace orchestrate::model {
namespace {

using Kind = c::Type::Kind;

bool is_status(const Recipe& recipe, const c::Type& type) {
  return recipe.status && (type.has_alias({recipe.status->type}) ||
                           (type.name == recipe.status->type && (!type.aliased || type.kind != Kind::integer)));
}

int64_t status_named(const Classes& classes, const std::string& name, const Location& location) {
  const auto value = classes.integer_named(name);
  if (!value) {
    location.fail(fmt::format("'{}' is no enumerator or integer macro of the headers", name));
  }
  return *value;
}

std::string why_unbindable(const c::Function& function, Classes& classes) {
  if (function.is_variadic) {
    return "it takes variable arguments";
  }
  if (function.parameters.size() >= tables::most_parameters) {
    return fmt::format("it has more than {} parameters", tables::most_parameters - 1);
  }
  for (const auto& parameter : function.parameters) {
    if (classes.value_of(*parameter.type).scalar == Scalar::none) {
      return fmt::format("the type of '{}' has no Python form", parameter.name);
    }
  }
  return function.result->kind != Kind::void_ && classes.value_of(*function.result).scalar == Scalar::none
             ? "the type of its result has no Python form"
             : "";
}

void describe_function(Function& function, const std::vector<const FunctionRule*>& rules, const Recipe& recipe,
                       Classes& classes, Usage& usage) {
  function.name = last_of(rules, &Rule::name);
  if (function.name.empty()) {
    function.name = function_name(recipe, function.c_name);
  }
  if (recipe.keep_versions) {
    function.aliases.push_back(function.declaration.name);
  }
  for (auto& alias : function.aliases) {
    alias = function_name(recipe, alias);
  }
  function.doc = read_comment(function.declaration.comment);
  function.result = classes.value_of(*function.declaration.result);
  bool raises = true;
  for (const auto* rule : rules) {
    function.release_gil = rule->release_gil.value_or(function.release_gil);
    raises = rule->raises.value_or(raises);
    for (const auto& name : rule->allowed_statuses) {
      if (!rule->optional || classes.integer_named(name)) {
        function.allowed_statuses.push_back(status_named(classes, name, rule->location));
      }
    }
  }
  function.checks_status = raises && is_status(recipe, *function.declaration.result);
  describe_parameters(function, rules, recipe, classes, usage);
}

void add_functions(Library& library, Classes& classes, Usage& usage) {
  std::vector<Function> candidates = public_functions(library.declarations, library.skipped);
  Strings names;
  for (const auto& function : candidates) {
    append(names, {function.c_name, function.declaration.name});
  }
  const RuleIndex<FunctionRule> index(library.recipe.functions, usage, names, "function");
  for (Function& function : candidates) {
    const auto rules = index.find({function.c_name, function.declaration.name});
    std::string reason = last_of(rules, &Rule::skip);
    if (reason.empty()) {
      reason = why_unbindable(function.declaration, classes);
    }
    if (reason.empty()) {
      describe_function(function, rules, library.recipe, classes, usage);
      library.functions.push_back(std::move(function));
    } else {
      library.skipped.push_back({"function", function.declaration, reason});
    }
  }
}

/// An inline function is compiled into the loader, so all that it calls must be bound too.
void link_wrappers(Library& library) {
  std::map<std::string, size_t> exported;
  const auto index_exports = [&] {
    for (size_t i = 0; i < library.functions.size(); ++i) {
      if (!library.functions[i].declaration.is_inline) {
        exported[library.functions[i].declaration.name] = i;
      }
    }
  };
  index_exports();
  std::erase_if(library.functions, [&](Function& function) {
    const c::Function& declaration = function.declaration;
    function.is_wrapper = declaration.is_inline && !declaration.only_forwards;
    const auto missing =
        std::ranges::find_if(declaration.callees, [&](const auto& callee) { return !exported.contains(callee); });
    if (!function.is_wrapper || missing == declaration.callees.end()) {
      return false;
    }
    library.skipped.push_back(
        {"function", declaration, fmt::format("it is inline and uses {}, which is not bound", *missing)});
    return true;
  });
  index_exports();
  for (Function& function : library.functions) {
    for (const auto& callee : function.is_wrapper ? function.declaration.callees : Strings()) {
      function.needs.push_back(exported.at(callee));
    }
  }
}

/// A size function takes the leading parameters of the function that it measures, then its output.
void link_size_calls(Library& library) {
  std::map<std::string_view, size_t> indexes;
  for (const Function& function : library.functions) {
    indexes.emplace(function.c_name, &function - library.functions.data());
  }
  for (Function& function : library.functions) {
    for (Parameter& fill : function.parameters) {
      if (!fill.has(tables::parameter_flag::size_call)) {
        continue;
      }
      fill.detail = replace_all(fill.detail, "{name}", function.c_name);
      const auto sizer =
          indexes.contains(fill.detail) ? library.functions.begin() + indexes[fill.detail] : library.functions.end();
      bool fits = sizer != library.functions.end() && !sizer->parameters.empty() &&
                  sizer->parameters.size() <= function.parameters.size();
      for (size_t i = 0; fits && i < sizer->parameters.size(); ++i) {
        const c::Type& type = *sizer->parameters[i].type;
        fits = i + 1 == sizer->parameters.size()
                   ? type.kind == Kind::pointer && type.inner->kind == Kind::integer
                   : &function.parameters[i] != &fill && scalar_of(type) == scalar_of(*function.parameters[i].type);
      }
      if (!fits || sizer->result.scalar == Scalar::record) {
        library.recipe.location.fail(
            fmt::format("the size-call of {}, '{}', must be a bound function that takes the same leading "
                        "parameters and then a pointer to an integer",
                        function.c_name, fill.detail));
      }
      fill.extent = sizer - library.functions.begin();
    }
  }
}

void add_status(Library& library, Classes& classes) {
  const StatusRecipe& recipe = *library.recipe.status;
  const auto& declared = library.declarations.functions;
  const auto example =
      std::ranges::find_if(declared, [&](const auto& function) { return is_status(library.recipe, *function.result); });
  if (example == declared.end()) {
    Strings types;
    for (const auto& function : declared) {
      append_unique(types, function.result->aliased ? function.result->alias : function.result->name);
    }
    recipe.location.fail(
        fmt::format("no function returns the type '{}'{}", recipe.type, did_you_mean(recipe.type, types)));
  }
  Status status;
  const c::Type* code = example->result.get();
  if (code->kind == Kind::record) {
    const auto& fields = classes.record_of(*code).fields;
    const auto field = std::ranges::find(fields, recipe.field, &c::Field::name);
    if (field == fields.end()) {
      recipe.location.fail("the status is a struct, so `field` must name the member that holds the code");
    }
    code = field->type.get();
    status.offset = field->offset_bits / 8;
  }
  if (code->kind != Kind::integer && code->kind != Kind::enumeration) {
    recipe.location.fail("a status must be an enum or an integer");
  }
  status.value = classes.value_of(*code);
  status.exception = recipe.exception.empty() ? class_name({}, library.recipe.name) + "Error" : recipe.exception;
  for (const auto& name : recipe.success.empty() ? Strings{"0"} : recipe.success) {
    status.success.push_back(status_named(classes, name, recipe.location));
  }
  if (!recipe.message.empty()) {
    const auto function = std::ranges::find(library.functions, recipe.message, &Function::c_name);
    if (function == library.functions.end() || function->parameters.empty()) {
      Strings names;
      for (const auto& other : library.functions) {
        names.push_back(other.c_name);
      }
      recipe.location.fail(fmt::format("the message function '{}' is not a bound function that takes a status{}",
                                       recipe.message, did_you_mean(recipe.message, names)));
    }
    status.message = function->name;
  }
  library.status = status;
}

void add_constants(Library& library) {
  const auto add = [&](const std::string& c_name, c::Macro::Value kind, const std::string& value) {
    if (!c_name.starts_with('_') && matches_any(library.recipe.constants, c_name)) {
      library.constants.push_back({c_name, unreserved(without_prefix(c_name, library.recipe.prefixes)), kind, value});
    }
  };
  for (const auto& declaration : library.declarations.enums) {
    for (const auto& member :
         declaration.own&& declaration.spelling.empty() ? declaration.members : std::vector<c::Enumerator>()) {
      add(member.name, c::Macro::Value::integer, member.value);
    }
  }
  std::set<std::string> bound;
  for (const auto& function : library.functions) {
    bound.insert(function.declaration.name);
  }
  for (const auto& macro : library.declarations.macros) {
    if (macro.kind != c::Macro::Value::none) {
      add(macro.name, macro.kind, macro.value);
    } else if (!bound.contains(macro.expansion)) {
      library.skipped.push_back({"macro", macro, "it is neither a constant nor a name for a bound function"});
    }
  }
  for (const auto& variable : library.declarations.variables) {
    library.skipped.push_back({"variable", variable, "variables are not bound"});
  }
}

/// Main names must not clash. An alias whose name is taken is dropped, and such a constant keeps
/// its C name.
void settle_names(Library& library) {
  std::map<std::string, std::string> owners;
  const auto claim = [&](const std::string& name, const std::string& owner, const char* section) {
    if (const auto [entry, added] = owners.emplace(name, owner); !added) {
      throw surface::NameClash(
          library.recipe.location.describe(fmt::format(
              "{} and {} would both be named '{}'; give one another name, as in {}.{} = {{ name = \"...\" }}",
              entry->second, owner, name, section, owner)),
          section, owner, name);
    }
  };
  if (library.status) {
    claim(library.status->exception, "the exception", "");
  }
  for (const auto& item : library.functions) {
    claim(item.name, item.c_name, "function");
  }
  for (const auto& item : library.records) {
    claim(item.name, item.declaration.name, "struct");
  }
  for (const auto& item : library.enums) {
    claim(item.name, item.declaration.name, "enum");
    if (!item.dtype_function.empty()) {
      claim(item.dtype_function, item.declaration.name, "enum");
    }
  }
  const auto taken = [&](const std::string& name) { return !owners.emplace(name, "").second; };
  if (library.status) {
    library.status->has_checker = !taken("check_status");
  }
  for (auto& item : library.functions) {
    std::erase_if(item.aliases, taken);
  }
  for (auto& item : library.records) {
    std::erase_if(item.aliases, taken);
  }
  for (auto& item : library.enums) {
    std::erase_if(item.aliases, taken);
  }
  for (auto& item : library.records) {
    if (const std::string name = snake_case(item.name) + "_dtype"; !taken(name)) {
      item.dtype_name = name;
    }
  }
  for (auto& constant : library.constants) {
    if (taken(constant.name)) {
      for (constant.name = constant.c_name; taken(constant.name);) {
        constant.name += '_';
      }
    }
  }
}

} // namespace

Library build(const Recipe& recipe, int cuda_major, c::Declarations declarations, const c::Declarations* variant) {
  Library library;
  library.recipe = recipe;
  library.cuda_major = cuda_major;
  library.declarations = std::move(declarations);
  Usage usage;
  Classes classes(library, usage);
  classes.add_own();
  add_functions(library, classes, usage);
  link_wrappers(library);
  link_size_calls(library);
  plan_lookups(library, variant);
  if (recipe.status) {
    add_status(library, classes);
  }
  add_constants(library);
  settle_names(library);
  library.unused = usage.finish();
  return library;
}

} // namespace orchestrate::model
