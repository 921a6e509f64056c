#include "bindgen/emit/cxx.hpp"
#include "bindgen/emit/emit.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

/// The JSON that stubs/stand_in.py needs to read and write a value.
std::string describe(const c::Type& type, const std::string& name, bool ends_in_nul = true) {
  const model::Scalar scalar = model::scalar_of(type);
  const c::Type* const pointee = type.kind == c::Type::Kind::pointer ? type.inner.get() : nullptr;
  return fmt::format(R"({{"name":"{}","type":"{}","size":{},"pointee":"{}"}})", name,
                     scalar_name(scalar == model::Scalar::string && !ends_in_nul ? model::Scalar::address : scalar),
                     type.size, scalar_name(pointee ? model::scalar_of(*pointee) : model::Scalar::none));
}

} // namespace

// The functions are defined with the header's own types, not the machine types of the other
// layers, so a call through them checks those layers against the compiler.
std::string stand_in_source(const model::Library& library) {
  const Speller speller(library);
  std::string code;
  Strings descriptions;
  std::set<std::string> defined;
  for (const auto& function : library.functions) {
    const c::Function& declaration = function.declaration;
    for (const auto& symbol : {function.usual.symbols[0], function.variant.symbols[0]}) {
      if (function.is_wrapper || !defined.insert(symbol).second) {
        continue;
      }
      const Strings names = numbered_names(declaration.parameters.size());
      Strings parameters;
      std::string addresses;
      for (size_t i = 0; i < names.size(); ++i) {
        parameters.push_back(describe(*declaration.parameters[i].type, function.parameters[i].c_name,
                                      function.parameters[i].role == model::Role::text));
        addresses += fmt::format("&{}, ", names[i]);
      }
      const std::string prototype =
          speller.prototype(declaration, fmt::format("stand_in_{}", descriptions.size()), names);
      code += fmt::format("{0} __asm__({1});\n{0} {{\n  const void* arguments[] = {{{2}nullptr}};\n  return "
                          "stand_in::report<{3}>({4}, arguments);\n}}\n",
                          prototype, quote_bytes(symbol), addresses, speller(*declaration.result), descriptions.size());
      descriptions.push_back(fmt::format(R"({{"name":"{}","symbol":{},"result":{},"parameters":[{}]}})",
                                         function.c_name, quote(symbol), describe(*declaration.result, "result"),
                                         join(parameters, ",")));
    }
  }
  return fmt::format(
      "// {}\n{}#include <stand_in.h>\n\n{}\nconst char* orchestrate_stand_in_functions() {{\n  return {};\n}}\n",
      generated_notice, includes(library.recipe), code, quote_bytes("[" + join(descriptions, ",") + "]"));
}

} // namespace orchestrate::emit
