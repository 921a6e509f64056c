// Writes a stand-in: a library with the same symbols, which reports each call to stubs/stand_in.py.
//
// The functions are defined with the header's own types, not the machine types of the other layers, so a call
// through them checks those layers against the compiler. Only a header that is C alone has its types restated.

#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/restated.hpp"
#include "bindgen/emit/speller.hpp"
#include "bindgen/emit/table_source.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

namespace orchestrate::emit {
namespace {

using nlohmann::json;

/// What stand_in.py needs to read and write a value.
json describe_reported_value(const std::string& name, const c::Type& type, model::Scalar scalar) {
  const model::Scalar pointee = type.is_pointer() ? model::scalar_of(*type.inner) : model::Scalar::none;
  return {{"name", name},
          {"type", scalar_name(scalar)},
          {"size", type.size},
          {"pointee", scalar_name(pointee)},
          {"pointee_size", type.is_pointer() ? type.inner->size : 0}};
}

json describe_reported_function(const model::Function& function, const std::string& symbol) {
  json parameters = json::array();
  for (const auto& parameter : function.parameters) {
    model::Scalar scalar = model::scalar_of(*parameter.type);
    // Characters that the recipe calls something else need not end in a NUL.
    if (scalar == model::Scalar::string && parameter.kind != model::Parameter::Kind::string) {
      scalar = model::Scalar::address;
    }
    parameters.push_back(describe_reported_value(parameter.name, *parameter.type, scalar));
  }
  const c::Type& result = *function.declaration->result;
  return {{"name", function.name},
          {"symbol", symbol},
          {"result", describe_reported_value("result", result, model::scalar_of(result))},
          {"parameters", std::move(parameters)}};
}

/// Gives each type a name of its own, so that the functions can follow the end of the header's macros.
class StandInTypes {
public:
  explicit StandInTypes(const c::Declarations& declarations) : declarations_(declarations), speller_(declarations) {}

  const std::string& name_of(const c::Type& type) {
    const std::string spelled =
        declarations_.is_c_alone ? restated_type(type, declarations_) : speller_(unqualified(type));
    const auto [entry, is_new] = names_.try_emplace(spelled, fmt::format("stand_in_type_{}", names_.size()));
    if (is_new) {
      definitions += declarations_.is_c_alone ? fmt::format("typedef {} {};\n", spelled, entry->second)
                                              : fmt::format("using {} = {};\n", entry->second, spelled);
    }
    return entry->second;
  }

  std::string definitions;

private:
  const c::Declarations& declarations_;
  Speller speller_;
  std::map<std::string, std::string> names_;
};

/// `index` is the position of the function's description.
std::string reporting_function(const c::Function& declaration, const std::string& symbol, size_t index,
                               StandInTypes& types) {
  Strings parameters = numbered_names(declaration.parameters.size());
  std::string addresses;
  for (size_t i = 0; i < parameters.size(); ++i) {
    addresses += fmt::format("(const void*)&{}, ", parameters[i]);
    parameters[i].insert(0, types.name_of(*declaration.parameters[i].type) + " ");
  }
  return fmt::format("{0} stand_in_{1}({2}) __asm__({3});\n"
                     "{0} stand_in_{1}({2}) {{\n"
                     "  const void* arguments[] = {{{4}nullptr}};\n"
                     "  return stand_in::report<{0}>({1}, arguments);\n"
                     "}}\n",
                     types.name_of(*declaration.result), index, join(parameters, ", "), quote_bytes(symbol), addresses);
}

/// Each starts as zeros.
std::string stand_in_variables(const model::Library& library) {
  std::string code;
  for (const auto& variable : library.variables) {
    if (const c::Variable& declaration = *variable.declaration; variable.is_in_library()) {
      code += fmt::format("alignas(128) char stand_in_{}[{}] __asm__({});\n", declaration.name,
                          declaration.type->size + 1, quote_bytes(declaration.symbol));
    }
  }
  return code;
}

} // namespace

std::string stand_in_source(const model::Library& library) {
  StandInTypes types(library.declarations);
  std::string code = stand_in_variables(library);
  json descriptions = json::array();
  std::set<std::string> defined;
  for (const auto& function : library.functions) {
    if (function.is_wrapper) {
      continue;
    }
    for (const auto& symbol : {function.usual.symbols[0], function.variant.symbols[0]}) {
      if (defined.insert(symbol).second) {
        code += reporting_function(*function.declaration, symbol, descriptions.size(), types);
        descriptions.push_back(describe_reported_function(function, symbol));
        if (library.pointer_mode && &function == &library.functions[library.pointer_mode->function]) {
          descriptions.back()["tells_pointer_mode"] = true;
        }
      }
    }
  }
  const std::string header_code = library.declarations.is_c_alone ? types.definitions
                                                                  : includes(library.recipe) + types.definitions +
                                                                        undefine_plain_words(library.declarations);
  return fmt::format("// {}\n{}#include <stand_in.h>\n\n{}\n"
                     "const char* orchestrate_stand_in_functions() {{\n  return {};\n}}\n",
                     generated_notice, header_code, code,
                     quote_bytes(descriptions.dump(-1, ' ', false, json::error_handler_t::replace)));
}

} // namespace orchestrate::emit
