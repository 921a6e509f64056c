// Writes a lowpp module: the tables from which the runtime makes its Python functions and classes, and the
// little code that tables cannot replace. tables.h describes each row.

#include "bindgen/emit/definitions.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/help.hpp"
#include "bindgen/emit/initial_values.hpp"
#include "bindgen/emit/table_source.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

static_assert(static_cast<int>(Style::nvidia) == static_cast<int>(tables::Style::nvidia) &&
              static_cast<int>(Style::classic) == static_cast<int>(tables::Style::classic));

/// No type of CUDA's asks for more.
constexpr uint32_t alignment_of_any_variable = 128;

/// The tables hold sizes and lengths in 32 bits.
uint32_t table_size(int64_t size, const c::Declaration& declaration) {
  if (size > UINT32_MAX) {
    throw Error("{} has a size or length of {}, past the limit of {}; leave it out with `skip` in the recipe",
                declaration.name, size, UINT32_MAX);
  }
  return static_cast<uint32_t>(size);
}

int8_t table_position(const std::optional<size_t>& parameter) {
  return parameter ? static_cast<int8_t>(*parameter) : int8_t{-1};
}

/// 1 where the runtime counts no items, so that more functions can share their rows.
int64_t table_unit(const model::Parameter& facts) {
  const bool is_raw_pointer = facts.source == model::Parameter::Source::none && facts.stated_length == 0 &&
                              facts.element == tables::ElementKind::opaque && !facts.points_to_length;
  return facts.kind == model::Parameter::Kind::value || is_raw_pointer ? 1 : facts.item_size;
}

uint8_t function_flags(const surface::Function& function) {
  namespace flag = tables::function_flag;
  // A string is kept by itself, once for each text.
  const auto is_retained = [](const surface::Parameter& parameter) {
    return parameter.has(tables::parameter_flag::outlives) && parameter.role != surface::Role::text;
  };
  const std::pair<bool, uint8_t> meanings[] = {
      {function.releases_gil, flag::release_gil},
      {function.raises, flag::checks_status},
      {function.facts->negative_fails, flag::negative_fails},
      {std::ranges::any_of(function.parameters, is_retained), flag::retains_memory},
      {std::ranges::any_of(function.facts->parameters, &model::Parameter::is_stream), flag::has_stream},
      {function.facts->ends_a_use, flag::releases_memory},
      {function.returns_tuple, flag::returns_tuple},
  };
  uint8_t flags = 0;
  for (const auto& [is_so, flag] : meanings) {
    flags |= is_so ? flag : 0;
  }
  return flags;
}

/// The expression that reads an argument from the thunk's slots.
std::string slot_argument(size_t position, const c::Type& type, const std::string& machine_type) {
  if (type.is_record()) {
    return fmt::format("*({}*)a[{}].pointer", machine_type, position);
  }
  if (type.is_floating()) {
    return fmt::format("a[{}].{}", position, model::scalar_of(type) == model::Scalar::float32 ? "float32" : "float64");
  }
  return fmt::format("a[{}].integer", position);
}

class LowppWriter {
public:
  explicit LowppWriter(const surface::Module& module)
      : module_(module), source_(module.library), help_(module.library) {}

  std::string write() {
    steps_.add(tables::Step{}); // so that no formula starts at 0
    for (const auto& definition : definitions(module_)) {
      add_definition(definition);
    }
    if (module_.exception) {
      add_statuses(module_.exception->facts->successes);
      too_small_ = steps_for(module_.exception->facts->too_small);
    }
    for (const auto& function : module_.functions) {
      add_function(function);
    }
    PackedRows exports;
    for (const auto& [name, index] : exports_) {
      exports.add(tables::Export{.name = source_.strings.add(name), .index = index});
    }
    Strings thunks;
    for (size_t i = 0; i < thunk_indexes_.size(); ++i) {
      thunks.push_back(fmt::format("thunk{}", i));
    }
    return source_.finish(
        module_.library.recipe.name,
        thunk_code_ + "\nusing Initializer = void (*)(void*);\n\n" + array_definition("Thunk", "thunks", thunks) +
            parameters_.definition("parameters") + functions_.definition("functions") +
            array_definition("Initializer", "initializers", initializers_) + definitions_.definition("definitions") +
            exports.definition("exports") + steps_.definition("steps") +
            array_definition("int64_t", "statuses", statuses_) + root_table(),
        catches_exceptions() ? "#include <orchestrate/catching.h>" : "#include <orchestrate/tables.h>");
  }

private:
  /// The tables::Lowpp that leads to all the others.
  std::string root_table() const {
    const model::Status status = module_.library.status.value_or(model::Status());
    const surface::Exception exception = module_.exception.value_or(surface::Exception());
    const std::optional<model::PointerMode>& pointer_mode = module_.library.pointer_mode;
    return fmt::format(
        "const Lowpp table = {{{}, \"{}\", strings, (const Function*)functions, {}, (const Parameter*)parameters, "
        "thunks,\n"
        "                     (const Definition*)definitions, {}, initializers, (const Export*)exports, {},\n"
        "                     statuses, {}, Scalar({}), {}, {}, {}, (const Step*)steps, {}, {}, {}, \"{}\", {},\n"
        "                     \"{}\", Style({}){}}};\n",
        module_.library.cuda_major, module_.library.recipe.name, functions_.size(), definitions_.size(),
        exports_.size(), status.successes.size(), static_cast<int>(status.value.scalar), status.offset,
        definition_index(exception.status.class_name), definition_index(exception.name), too_small_,
        pointer_mode ? static_cast<int>(pointer_mode->function) : -1, pointer_mode ? pointer_mode->host : 0,
        module_.library.recipe.additions, quote_bytes(library_variables(module_)),
        supplement_module(module_.library.recipe), static_cast<int>(module_.library.recipe.style),
        catches_exceptions() ? ", call_and_catch" : "");
  }

  bool catches_exceptions() const { return module_.library.recipe.target != nullptr; }

  /// -1 for "".
  int definition_index(const std::string& name) const { return name.empty() ? -1 : definition_indexes_.at(name); }

  /// Returns the Definition's `initializer`.
  uint32_t add_initializer(const std::string& body) {
    if (body.empty()) {
      return 0;
    }
    initializers_.push_back(fmt::format("orchestrate_initialize_{}", initializers_.size()));
    source_.add_with_header(
        fmt::format("static void {}(void* {}) {{\n{}}}\n", initializers_.back(), initialized_memory, body));
    return initializers_.size();
  }

  void add_definition(const Definition& definition) {
    definition_indexes_[definition.name] = static_cast<int>(definitions_.size());
    exports_[definition.name] = module_.functions.size() + definitions_.size();
    tables::Definition row = {.name = source_.strings.add(definition.name),
                              .source = source_.strings.add(definition.source)};
    if (const model::Record* const record = definition.record) {
      row.size = table_size(record->declaration->size, *record->declaration);
      row.alignment = static_cast<uint32_t>(record->declaration->alignment);
      row.initializer = add_initializer(initial_value_code(*record, module_.library, source_));
      row.number = static_cast<uint32_t>(record->number);
    } else if (const model::Variable* const variable = definition.variable) {
      const c::Variable& declaration = *variable->declaration;
      row.size = table_size(declaration.type->size, declaration);
      row.alignment = alignment_of_any_variable;
      row.initializer = add_initializer(initial_value_code(*variable));
    }
    definitions_.add(row);
  }

  uint32_t thunk_for(const c::Function& function) {
    Strings types;
    Strings arguments;
    for (const auto& parameter : function.parameters) {
      types.push_back(source_.machine_type(*parameter.type));
      arguments.push_back(slot_argument(arguments.size(), *parameter.type, types.back()));
    }
    const std::string result = source_.machine_type(*function.result);
    const std::string call = fmt::format("(({} (*)({}))f)({})", result, join(types, ", "), join(arguments, ", "));
    const auto [entry, is_new] = thunk_indexes_.try_emplace(call, thunk_indexes_.size());
    if (is_new) {
      std::string body = call;
      if (!function.result->is_void()) {
        body = fmt::format("{} value = {};\n  __builtin_memcpy(r, &value, sizeof value)", result, call);
      }
      thunk_code_ += fmt::format("void thunk{}(void* f, const Slot* a, void* r) {{\n  {};\n}}\n", entry->second, body);
    }
    return entry->second;
  }

  /// Equal formulas share their steps.
  tables::Formula steps_for(const model::Formula& formula) {
    if (formula.empty()) {
      return 0;
    }
    const std::span<const tables::Step> run = formula.steps;
    const auto [entry, is_new] = step_runs_.try_emplace(std::string(bytes_of(run)), steps_.size());
    if (is_new) {
      steps_.add_all(run);
    }
    if (steps_.size() > UINT16_MAX) {
      module_.library.recipe.location.fail("its expressions are past the limit of 65,535 different words and signs");
    }
    return entry->second;
  }

  tables::Parameter parameter_row(const surface::Parameter& parameter, const c::Function& owner) {
    tables::Parameter row = {.name = source_.strings.add(parameter.name),
                             .role = parameter.role,
                             .scalar = parameter.value.scalar,
                             .flags = parameter.flags,
                             .count = table_position(parameter.length_parameter),
                             .written = -1,
                             .key = -1,
                             .type = definition_index(parameter.value.class_name),
                             .unit = 1};
    if (!parameter.facts) {
      return row;
    }
    const model::Parameter& facts = *parameter.facts;
    row.written = table_position(facts.written_parameter);
    row.key = table_position(facts.key_parameter);
    row.unit = table_size(table_unit(facts), owner);
    row.element = facts.element;
    row.place = facts.place;
    row.length_formula = steps_for(facts.length_formula);
    row.type_formula = steps_for(facts.element_formula);
    row.padding_formula = steps_for(facts.padding);
    if (facts.ending_function) {
      row.ending_function = static_cast<uint16_t>(1 + *facts.ending_function);
    }
    // The row has room for one of these three. A size function makes a stated capacity needless.
    if (parameter.role == surface::Role::callback) {
      row.callback = source_.strings.add(callback_description(*facts.type->inner, facts.callback_lifetime));
    } else if (facts.size_function) {
      row.size_function = static_cast<uint32_t>(*facts.size_function);
    } else {
      row.length = table_size(facts.stated_length, owner);
    }
    return row;
  }

  /// Returns the first row. Functions with the same parameters, as BLAS has for each precision, share their rows.
  uint32_t parameters_for(const surface::Function& function) {
    std::vector<tables::Parameter> rows;
    for (const auto& parameter : function.parameters) {
      rows.push_back(parameter_row(parameter, *function.facts->declaration));
    }
    const std::span<const tables::Parameter> run = rows;
    const auto [entry, is_new] = parameter_runs_.try_emplace(std::string(bytes_of(run)), parameters_.size());
    if (is_new) {
      parameters_.add_all(run);
    }
    return entry->second;
  }

  void add_statuses(const std::vector<int64_t>& codes) {
    for (const int64_t code : codes) {
      statuses_.push_back(std::to_string(code));
    }
  }

  /// Returns the first row. Functions that allow the same statuses share their rows.
  uint16_t statuses_for(const std::vector<int64_t>& allowed) {
    const auto [entry, is_new] = status_runs_.try_emplace(allowed, statuses_.size());
    if (is_new) {
      add_statuses(allowed);
    }
    if (statuses_.size() > UINT16_MAX || allowed.size() > UINT8_MAX) {
      module_.library.recipe.location.fail(
          "`allow` is past the limit of 255 statuses for a function, or 65,535 in all");
    }
    return entry->second;
  }

  void add_function(const surface::Function& function) {
    exports_[function.name] = functions_.size();
    for (const auto& alias : function.aliases) {
      exports_[alias] = functions_.size();
    }
    tables::Function row = {.name = source_.strings.add(function.name),
                            .doc = source_.strings.add(help_.docstring(function)),
                            .first_parameter = parameters_for(function),
                            .thunk = thunk_for(*function.facts->declaration),
                            .result_type = definition_index(function.result.class_name),
                            .first_allowed = statuses_for(function.facts->allowed_statuses),
                            .allowed_count = static_cast<uint8_t>(function.facts->allowed_statuses.size()),
                            .parameter_count = static_cast<uint8_t>(function.parameters.size()),
                            .flags = function_flags(function),
                            .result = function.result.scalar};
    for (const auto& parameter : function.parameters) {
      if (!parameter.is_hidden()) {
        ++row.visible_count;
      }
      if (!parameter.is_hidden() && !parameter.is_optional()) {
        ++row.required_count;
      }
    }
    functions_.add(row);
  }

  const surface::Module& module_;
  TableSource source_;
  FunctionHelp help_;

  PackedRows functions_;
  PackedRows parameters_;
  PackedRows definitions_;
  PackedRows steps_;
  tables::Formula too_small_ = 0;
  Strings initializers_;
  Strings statuses_;
  std::string thunk_code_;
  /// Sorted by name, as the runtime searches it.
  std::map<std::string, uint32_t> exports_;

  std::map<std::string, int> definition_indexes_;
  // What has been written once and can be shared, by its content.
  std::map<std::string, size_t> thunk_indexes_;
  std::unordered_map<std::string, uint32_t> parameter_runs_;
  std::unordered_map<std::string, tables::Formula> step_runs_;
  std::map<std::vector<int64_t>, uint16_t> status_runs_;
};

} // namespace

std::string lowpp_source(const surface::Module& module) { return LowppWriter(module).write(); }

} // namespace orchestrate::emit
