// Writes <library>_pybind11.h, by which a pybind11 module takes and returns the generated classes.

#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/speller.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "bindgen/surface/module.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

constexpr std::string_view casters_template = R"(// {notice}
// pybind11 casters for the types of {module}, and its functions through the cy layer.
#pragma once

#include <orchestrate/pybind11.h>

#include "cy{library}.h"

{casters}
namespace orchestrate::{library} {{

/// Call this in PYBIND11_MODULE, before any function of the library.
inline void import() {{
  if (cy{library}_import() < 0) {{
    throw pybind11::error_already_set();
  }}
}}

{checker}
}} // namespace orchestrate::{library}
)";

constexpr std::string_view checker_template = R"(/// Throws the generated exception for a failure. It needs no GIL.
inline void check({parameter}) {{
  const auto code = static_cast<long long>({code});
  if ({is_failure}) {{
    detail::raise_status("{module}", "{exception}", code);
  }}
}}
)";

/// Libraries share types, such as cudaStream_t, and each type may have only one caster.
std::string caster_once(const std::string& c_name, const std::string& code) {
  return fmt::format("#ifndef ORCHESTRATE_CASTS_{0}\n#define ORCHESTRATE_CASTS_{0}\n{1}\n#endif\n", c_name, code);
}

/// `Class` is surface::EnumClass or surface::StructClass.
template <typename Class>
std::string class_casters(const char* macro, const std::vector<Class>& classes, const std::string& module_name) {
  std::string code;
  for (const auto& made : classes) {
    const auto& declaration = *made.facts->declaration;
    if (!declaration.spelling.empty()) {
      code += caster_once(declaration.name,
                          fmt::format(R"({}({}, "{}", "{}"))", macro, declaration.spelling, module_name, made.name));
    }
  }
  return code;
}

std::string handle_casters(const c::Declarations& declarations) {
  std::string code;
  for (const auto& record : declarations.records) {
    if (record.size == 0 && !record.spelling.empty() && record.fields.empty()) {
      code += caster_once(record.name, fmt::format("ORCHESTRATE_HANDLE_CASTER({})", record.spelling));
    }
  }
  return code;
}

std::string status_checker(const surface::Module& module, const std::string& module_name) {
  const auto example = std::ranges::find_if(module.functions, &surface::Function::raises);
  if (example == module.functions.end()) {
    return {};
  }
  const c::Type& type = *example->facts->declaration->result;
  const model::Status& status = *module.exception->facts;
  Strings conditions;
  for (const int64_t code : status.successes) {
    conditions.push_back(fmt::format("code != {}", code));
  }
  const std::string parameter = Speller(module.library.declarations)(type, "status");
  const std::string code = type.is_record() ? "status." + status.field : "status";
  const std::string is_failure = join(conditions, " && ");
  return fmt::format(checker_template, fmt::arg("parameter", parameter), fmt::arg("code", code),
                     fmt::arg("is_failure", is_failure), fmt::arg("module", module_name),
                     fmt::arg("exception", module.exception->name));
}

} // namespace

std::string pybind11_header(const surface::Module& module, const std::string& package) {
  const std::string& library = module.library.recipe.name;
  const std::string module_name = package + "." + library;
  const std::string casters = class_casters("ORCHESTRATE_ENUM_CASTER", module.enums, module_name) +
                              class_casters("ORCHESTRATE_STRUCT_CASTER", module.structs, module_name) +
                              handle_casters(module.library.declarations);
  const std::string checker = status_checker(module, module_name);
  return fmt::format(casters_template, fmt::arg("notice", generated_notice), fmt::arg("module", module_name),
                     fmt::arg("library", library), fmt::arg("casters", casters), fmt::arg("checker", checker));
}

} // namespace orchestrate::emit
