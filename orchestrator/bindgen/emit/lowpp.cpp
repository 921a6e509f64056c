#include "bindgen/emit/cxx.hpp"
#include "bindgen/emit/definitions.hpp"
#include "bindgen/emit/emit.hpp"
#include "bindgen/emit/python.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

using model::Role;

/// The tables hold sizes and lengths in 32 bits.
uint32_t table_size(int64_t size, const std::string& declaration) {
  if (size > UINT32_MAX) {
    throw Error("{} has a size or length of {}, past the limit of {}; leave it out with `skip` in the recipe",
                declaration, size, UINT32_MAX);
  }
  return static_cast<uint32_t>(size);
}

class LowppWriter {
public:
  explicit LowppWriter(const model::Library& library) : library_(library), module_(library) {}

  std::string write() {
    const std::vector<Definition> defined = definitions(library_);
    for (const auto& definition : defined) {
      add_definition(definition);
    }
    const model::Status status = library_.status.value_or(model::Status());
    for (const int64_t code : status.success) {
      statuses_.push_back(std::to_string(code));
    }
    for (const auto& function : library_.functions) {
      add_function(function);
    }

    PackedRows exports;
    for (const auto& [name, index] : exports_) {
      exports.add(tables::Export{module_.strings.add(name), index});
    }
    Strings thunks;
    for (size_t i = 0; i < thunk_indexes_.size(); ++i) {
      thunks.push_back(fmt::format("thunk{}", i));
    }
    const std::string table = fmt::format(
        "const Lowpp table = {{{}, \"{}\", strings, (const Function*)functions, {}, (const Parameter*)parameters, "
        "thunks,\n"
        "                     (const Definition*)definitions, {}, initializers, (const Export*)exports, {},\n"
        "                     statuses, {}, Scalar({}), {}, {}, {}}};\n",
        library_.cuda_major, library_.recipe.name, functions_.size(), definitions_.size(), exports.size(),
        status.success.size(), static_cast<int>(status.value.scalar), status.offset, index_of(status.value.type),
        index_of(status.exception));
    return module_.finish(
        library_.recipe.name,
        thunk_code_ + "\nusing Initializer = void (*)(void*);\n\n" + array_definition("Thunk", "thunks", thunks) +
            parameters_.definition("parameters") + functions_.definition("functions") +
            array_definition("Initializer", "initializers", initializers_) + definitions_.definition("definitions") +
            exports.definition("exports") + array_definition("int64_t", "statuses", statuses_) + table);
  }

private:
  int index_of(const std::string& definition) const {
    return definition.empty() ? -1 : definition_indexes_.at(definition);
  }

  /// Returns the Definition's `initializer`.
  uint32_t add_initializer(const model::Record& record) {
    if (record.declaration.spelling.empty() ||
        (record.initializer.empty() && record.defaults.empty() && !record.declaration.has_constructor)) {
      return 0;
    }
    const std::string type = module_.alias_for(record.declaration.spelling);
    // A static has zeroed padding, so equal structs have equal bytes.
    std::string body = fmt::format("  static const {} first = {};\n  __builtin_memcpy(memory, &first, sizeof first);\n",
                                   type, record.initializer.empty() ? "{}" : record.initializer);
    for (const auto& [field, value] : record.defaults) {
      body += fmt::format("  (({0}*)memory)->{1} = (decltype(first.{1}))({2});\n", type, field, value);
    }
    initializers_.push_back(fmt::format("orchestrate_initialize_{}", initializers_.size()));
    module_.add_with_header(fmt::format("static void {}(void* memory) {{\n{}}}\n", initializers_.back(), body));
    return initializers_.size();
  }

  void add_definition(const Definition& definition) {
    definition_indexes_[definition.name] = static_cast<int>(definitions_.size());
    exports_[definition.name] = library_.functions.size() + definitions_.size();
    const model::Record* record = definition.record;
    definitions_.add(tables::Definition{module_.strings.add(definition.name), module_.strings.add(definition.source),
                                        record ? table_size(record->declaration.size, record->declaration.name) : 0,
                                        static_cast<uint32_t>(record ? record->declaration.alignment : 0),
                                        record ? add_initializer(*record) : 0});
  }

  uint32_t thunk_for(const c::Function& function) {
    Strings types;
    Strings arguments;
    for (const auto& parameter : function.parameters) {
      const std::string& type = types.emplace_back(module_.machine_type(*parameter.type));
      const std::string slot = fmt::format("a[{}]", arguments.size());
      arguments.push_back(type == "int64_t"  ? slot + ".integer"
                          : type == "float"  ? slot + ".float32"
                          : type == "double" ? slot + ".float64"
                                             : fmt::format("*({}*){}.pointer", type, slot));
    }
    const std::string result = module_.machine_type(*function.result);
    const std::string call = fmt::format("(({} (*)({}))f)({})", result, join(types, ", "), join(arguments, ", "));
    const auto [entry, added] = thunk_indexes_.try_emplace(call, thunk_indexes_.size());
    if (added) {
      thunk_code_ += fmt::format(
          "void thunk{}(void* f, const Slot* a, void* r) {{\n  {};\n}}\n", entry->second,
          result == "void" ? call
                           : fmt::format("{} value = {};\n  __builtin_memcpy(r, &value, sizeof value)", result, call));
    }
    return entry->second;
  }

  /// Functions with the same parameters, as BLAS has for each precision, share their rows.
  uint32_t parameters_for(const model::Function& function) {
    std::vector<tables::Parameter> rows;
    for (const auto& parameter : function.parameters) {
      const tables::Text name = module_.strings.add(parameter.name);
      const int64_t extent = parameter.role == Role::callback
                                 ? module_.strings.add(callback_description(*parameter.type->inner, parameter.detail))
                                 : parameter.extent;
      const bool sized =
          parameter.role != Role::value && (parameter.role != Role::pointer || parameter.explained || parameter.extent);
      rows.push_back({name,
                      parameter.role,
                      parameter.value.scalar,
                      parameter.flags,
                      static_cast<int8_t>(parameter.count),
                      static_cast<int8_t>(parameter.written),
                      static_cast<int8_t>(parameter.key),
                      0,
                      index_of(parameter.value.type),
                      sized ? table_size(parameter.unit, function.declaration.name) : 1,
                      {table_size(extent, function.declaration.name)}});
    }
    const std::span<const tables::Parameter> run = rows;
    const auto [entry, added] = parameter_runs_.try_emplace(
        std::string(reinterpret_cast<const char*>(run.data()), run.size_bytes()), parameters_.size());
    if (added) {
      parameters_.add_all(run);
    }
    return entry->second;
  }

  uint16_t statuses_for(const model::Function& function) {
    const auto [entry, added] = status_runs_.try_emplace(function.allowed_statuses, statuses_.size());
    for (const int64_t code : added ? function.allowed_statuses : std::vector<int64_t>()) {
      statuses_.push_back(std::to_string(code));
    }
    if (statuses_.size() > UINT16_MAX || function.allowed_statuses.size() > UINT8_MAX) {
      library_.recipe.location.fail("`allow` is past the limit of 255 statuses for a function, or 65,535 in all");
    }
    return entry->second;
  }

  static std::string docstring(const model::Function& function) {
    Strings signature = {"$module", "/"};
    append(signature, signature_parameters(function));
    Strings paragraphs = {function.doc.brief, describe_results(function), fmt::format("Calls {}.", function.c_name)};
    std::erase(paragraphs, "");
    return fmt::format("{}({})\n--\n\n{}", function.name, join(signature, ", "), join(paragraphs, "\n\n"));
  }

  void add_function(const model::Function& function) {
    exports_[function.name] = functions_.size();
    for (const auto& alias : function.aliases) {
      exports_[alias] = functions_.size();
    }
    const auto count = [&](auto predicate) {
      return static_cast<uint8_t>(std::ranges::count_if(function.parameters, predicate));
    };
    const bool linked = count([](auto& p) { return p.count >= 0 || p.key >= 0 || p.extent > 0; }) > 0;
    namespace flag = tables::function_flag;
    const int flags = (function.release_gil ? flag::release_gil : 0) |
                      (function.checks_status ? flag::checks_status : 0) | (linked ? flag::linked : 0);
    functions_.add(tables::Function{
        module_.strings.add(function.name), module_.strings.add(docstring(function)), parameters_for(function),
        thunk_for(function.declaration), index_of(function.result.type), statuses_for(function),
        static_cast<uint8_t>(function.allowed_statuses.size()), static_cast<uint8_t>(function.parameters.size()),
        count([](auto& p) { return !p.hidden(); }), count([](auto& p) { return !p.hidden() && !p.optional(); }),
        static_cast<uint8_t>(flags), function.result.scalar});
  }

  const model::Library& library_;
  Module module_;
  PackedRows functions_;
  PackedRows parameters_;
  PackedRows definitions_;
  Strings initializers_;
  Strings statuses_;
  std::string thunk_code_;
  std::map<std::string, uint32_t> exports_;
  std::map<std::string, int> definition_indexes_;
  std::map<std::string, size_t> thunk_indexes_;
  std::unordered_map<std::string, uint32_t> parameter_runs_;
  std::map<std::vector<int64_t>, uint16_t> status_runs_;
};

} // namespace

std::string lowpp_source(const model::Library& library) { return LowppWriter(library).write(); }

} // namespace orchestrate::emit
