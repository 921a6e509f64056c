// Writes a lowpp module: the tables from which the runtime makes its Python functions and classes, and the
// little code that tables cannot replace. tables.h describes each row.

#include "bindgen/emit/definitions.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/python.hpp"
#include "bindgen/emit/table_source.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/error.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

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
  const bool is_raw_pointer = facts.source == model::Parameter::Source::none && facts.stated_length == 0;
  return facts.kind == model::Parameter::Kind::value || is_raw_pointer ? 1 : facts.item_size;
}

/// Whether the runtime must come back to this parameter once it has converted them all.
bool needs_second_pass(const surface::Parameter& parameter) {
  const model::Parameter* const facts = parameter.facts;
  return parameter.length_parameter ||
         (facts && (facts->key_parameter || facts->size_function || facts->stated_length > 0));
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

/// In the form from which CPython takes `__text_signature__`.
std::string function_docstring(const surface::Function& function) {
  Strings signature = {"$module", "/"};
  append(signature, signature_parameters(function));
  return fmt::format("{}({})\n--\n\n{}", function.name, join(signature, ", "),
                     paragraphs({function.facts->doc.brief, describe_results(function),
                                 fmt::format("Calls {}.", function.facts->name)}));
}

class LowppWriter {
public:
  explicit LowppWriter(const surface::Module& module) : module_(module), source_(module.library) {}

  std::string write() {
    for (const auto& definition : definitions(module_)) {
      add_definition(definition);
    }
    if (module_.exception) {
      add_statuses(module_.exception->facts->successes);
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
            exports.definition("exports") + array_definition("int64_t", "statuses", statuses_) + root_table());
  }

private:
  /// The tables::Lowpp that leads to all the others.
  std::string root_table() const {
    const model::Status status = module_.library.status.value_or(model::Status());
    const surface::Exception exception = module_.exception.value_or(surface::Exception());
    return fmt::format(
        "const Lowpp table = {{{}, \"{}\", strings, (const Function*)functions, {}, (const Parameter*)parameters, "
        "thunks,\n"
        "                     (const Definition*)definitions, {}, initializers, (const Export*)exports, {},\n"
        "                     statuses, {}, Scalar({}), {}, {}, {}}};\n",
        module_.library.cuda_major, module_.library.recipe.name, functions_.size(), definitions_.size(),
        exports_.size(), status.successes.size(), static_cast<int>(status.value.scalar), status.offset,
        definition_index(exception.status.class_name), definition_index(exception.name));
  }

  /// -1 for "".
  int definition_index(const std::string& name) const { return name.empty() ? -1 : definition_indexes_.at(name); }

  /// Returns the Definition's `initializer`.
  uint32_t add_initializer(const model::Record& record) {
    const c::Record& declaration = *record.declaration;
    const bool starts_as_zeros = record.initializer.empty() && record.defaults.empty() && !declaration.has_constructor;
    if (starts_as_zeros || declaration.spelling.empty()) {
      return 0;
    }
    const std::string type = source_.alias_for(declaration.spelling);
    // A static has zeroed padding, so equal structs have equal bytes.
    std::string body = fmt::format("  static const {} first = {};\n  __builtin_memcpy(memory, &first, sizeof first);\n",
                                   type, record.initializer.empty() ? "{}" : record.initializer);
    for (const auto& stated : record.defaults) {
      body += fmt::format("  (({0}*)memory)->{1} = (decltype(first.{1}))({2});\n", type, stated.field, stated.value);
    }
    initializers_.push_back(fmt::format("orchestrate_initialize_{}", initializers_.size()));
    source_.add_with_header(fmt::format("static void {}(void* memory) {{\n{}}}\n", initializers_.back(), body));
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
      row.initializer = add_initializer(*record);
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
                            .doc = source_.strings.add(function_docstring(function)),
                            .first_parameter = parameters_for(function),
                            .thunk = thunk_for(*function.facts->declaration),
                            .result_type = definition_index(function.result.class_name),
                            .first_allowed = statuses_for(function.facts->allowed_statuses),
                            .allowed_count = static_cast<uint8_t>(function.facts->allowed_statuses.size()),
                            .parameter_count = static_cast<uint8_t>(function.parameters.size()),
                            .result = function.result.scalar};
    for (const auto& parameter : function.parameters) {
      if (!parameter.is_hidden()) {
        ++row.visible_count;
      }
      if (!parameter.is_hidden() && !parameter.is_optional()) {
        ++row.required_count;
      }
      if (needs_second_pass(parameter)) {
        row.flags |= tables::function_flag::linked;
      }
    }
    if (function.releases_gil) {
      row.flags |= tables::function_flag::release_gil;
    }
    if (function.raises) {
      row.flags |= tables::function_flag::checks_status;
    }
    functions_.add(row);
  }

  const surface::Module& module_;
  TableSource source_;

  PackedRows functions_;
  PackedRows parameters_;
  PackedRows definitions_;
  Strings initializers_;
  Strings statuses_;
  std::string thunk_code_;
  /// Sorted by name, as the runtime searches it.
  std::map<std::string, uint32_t> exports_;

  std::map<std::string, int> definition_indexes_;
  // What has been written once and can be shared, by its content.
  std::map<std::string, size_t> thunk_indexes_;
  std::unordered_map<std::string, uint32_t> parameter_runs_;
  std::map<std::vector<int64_t>, uint16_t> status_runs_;
};

} // namespace

std::string lowpp_source(const surface::Module& module) { return LowppWriter(module).write(); }

} // namespace orchestrate::emit
