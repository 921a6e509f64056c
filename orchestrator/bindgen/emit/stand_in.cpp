// Writes a stand-in: a library with the same symbols, which reports each call to stubs/stand_in.py.
//
// The functions are defined with the header's own types, not the machine types of the other layers, so a call
// through them checks those layers against the compiler.

#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/speller.hpp"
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
  return {{"name", name}, {"type", scalar_name(scalar)}, {"size", type.size}, {"pointee", scalar_name(pointee)}};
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

/// `index` is the position of the function's description.
std::string reporting_function(const c::Function& declaration, const std::string& symbol, size_t index,
                               const Speller& speller) {
  const Strings names = numbered_names(declaration.parameters.size());
  std::string addresses;
  for (const auto& name : names) {
    addresses += fmt::format("&{}, ", name);
  }
  return fmt::format("{0} __asm__({1});\n"
                     "{0} {{\n"
                     "  const void* arguments[] = {{{2}nullptr}};\n"
                     "  return stand_in::report<{3}>({4}, arguments);\n"
                     "}}\n",
                     speller.prototype(declaration, fmt::format("stand_in_{}", index), names), quote_bytes(symbol),
                     addresses, speller(*declaration.result), index);
}

} // namespace

std::string stand_in_source(const model::Library& library) {
  const Speller speller(library.declarations);
  std::string code;
  json descriptions = json::array();
  std::set<std::string> defined;
  for (const auto& function : library.functions) {
    if (function.is_wrapper) {
      continue;
    }
    for (const auto& symbol : {function.usual.symbols[0], function.variant.symbols[0]}) {
      if (defined.insert(symbol).second) {
        code += reporting_function(*function.declaration, symbol, descriptions.size(), speller);
        descriptions.push_back(describe_reported_function(function, symbol));
        if (library.pointer_mode && &function == &library.functions[library.pointer_mode->function]) {
          descriptions.back()["tells_pointer_mode"] = true;
        }
      }
    }
  }
  return fmt::format("// {}\n{}#include <stand_in.h>\n\n{}\n"
                     "const char* orchestrate_stand_in_functions() {{\n  return {};\n}}\n",
                     generated_notice, includes(library.recipe), code,
                     quote_bytes(descriptions.dump(-1, ' ', false, json::error_handler_t::replace)));
}

} // namespace orchestrate::emit
