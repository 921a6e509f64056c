#include "bindgen/emit/cxx.hpp"
#include "bindgen/emit/emit.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

/// Libraries share types, such as cudaStream_t, and each type may have only one caster.
std::string once(const std::string& c_name, const std::string& code) {
  return fmt::format("#ifndef ORCHESTRATE_CASTS_{0}\n#define ORCHESTRATE_CASTS_{0}\n{1}\n#endif\n", c_name, code);
}

std::string status_checker(const model::Library& library, const Speller& speller, const std::string& module) {
  const auto example = std::ranges::find_if(library.functions, &model::Function::checks_status);
  if (example == library.functions.end()) {
    return {};
  }
  const c::Type& type = *example->declaration.result;
  Strings successes;
  for (const int64_t code : library.status->success) {
    successes.push_back(fmt::format("code != {}", code));
  }
  return fmt::format("/// Throws the generated exception for a failure. It needs no GIL.\n"
                     "inline void check({}) {{\n  const auto code = static_cast<long long>(status{});\n"
                     "  if ({}) {{\n    detail::raise_status(\"{}\", \"{}\", code);\n  }}\n}}\n",
                     speller(type, "status"),
                     type.kind == c::Type::Kind::record ? "." + library.recipe.status->field : "",
                     join(successes, " && "), module, library.status->exception);
}

} // namespace

std::string pybind11_header(const model::Library& library, const std::string& package) {
  const std::string& name = library.recipe.name;
  const std::string module = package + "." + name;
  const Speller speller(library);
  std::string casters;
  const auto add_class = [&](const char* macro, const auto& item) {
    if (!item.declaration.spelling.empty()) {
      casters += once(item.declaration.name,
                      fmt::format(R"({}({}, "{}", "{}"))", macro, item.declaration.spelling, module, item.name));
    }
  };
  for (const auto& made : library.enums) {
    add_class("ORCHESTRATE_ENUM_CASTER", made);
  }
  for (const auto& record : library.records) {
    add_class("ORCHESTRATE_STRUCT_CASTER", record);
  }
  for (const auto& record : library.declarations.records) {
    if (record.size == 0 && !record.spelling.empty() && record.fields.empty()) {
      casters += once(record.name, fmt::format("ORCHESTRATE_HANDLE_CASTER({})", record.spelling));
    }
  }
  return fmt::format(
      "// {0}\n// pybind11 casters for the types of {1}, and its functions through the cy layer.\n#pragma once\n\n"
      "#include <orchestrate/pybind11.h>\n\n#include \"cy{2}.h\"\n\n{3}\nnamespace orchestrate::{2} {{\n\n"
      "/// Call this in PYBIND11_MODULE, before any function of the library.\n"
      "inline void import() {{\n  if (cy{2}_import() < 0) {{\n    throw pybind11::error_already_set();\n  "
      "}}\n}}\n\n{4}\n}} // namespace orchestrate::{2}\n",
      generated_notice, module, name, casters, status_checker(library, speller, module));
}

} // namespace orchestrate::emit
