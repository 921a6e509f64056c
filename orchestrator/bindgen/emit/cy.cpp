// Writes the cy module, whose capsules hand a library's functions to compiled code. tables.h describes its rows.

#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/layouts.hpp"
#include "bindgen/emit/table_source.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

/// The body of a function that ignores its arguments and returns the result that means "not loaded".
std::string failure_body(const c::Type& result, const std::string& machine_type) {
  using Kind = c::Type::Kind;
  switch (result.kind) {
  case Kind::void_: return "";
  case Kind::record:
    return fmt::format("alignas({0}) char failed[sizeof({0})]; __builtin_memset(failed, 0xff, sizeof failed); "
                       "return *({0}*)failed; ",
                       machine_type);
  case Kind::pointer:
  case Kind::boolean: return "return 0; ";
  default: return fmt::format("return {}; ", loading_error);
  }
}

} // namespace

std::string cy_source(const model::Library& library) {
  TableSource source(library);
  const Speller speller(library.declarations);
  // Here, since this layer has the least else to compile, and few recipe edits change it.
  add_layout_checks(library, source);
  std::string code;
  // Functions with the same kind of result share the one that takes their place when they cannot be loaded.
  Strings failures;
  std::map<std::string, uint32_t> failure_indexes;
  PackedRows rows;
  for (const auto& function : library.functions) {
    const c::Type& result = *function.declaration->result;
    const std::string type = source.machine_type(result);
    const std::string body = failure_body(result, type);
    const auto [failure, added] = failure_indexes.try_emplace(type + body, failures.size());
    if (added) {
      code += fmt::format("{} failure{}() {{ {}}}\n", type, failures.size(), body);
      failures.push_back(fmt::format("(void*)failure{}", failures.size()));
    }
    rows.add(tables::CyFunction{.name = source.strings.add(capsule_key(function)),
                                .signature = source.strings.add(cython_signature(speller, *function.declaration)),
                                .failure = failure->second});
  }
  return source.finish(
      "cy" + library.recipe.name,
      code + "\nusing Failure = void*;\n\n" + array_definition("Failure", "failures", failures) +
          rows.definition("functions") +
          fmt::format("Cy table = {{{}, \"{}\", strings, (const CyFunction*)functions, {},\n"
                      "            orchestrate_forwarders, &orchestrate_forwarding, failures, nullptr}};\n",
                      library.cuda_major, library.recipe.name, rows.size()),
      fmt::format("#include <orchestrate/forwarders.h>\n\nORCHESTRATE_DEFINE_FORWARDERS({});", rows.size()));
}

} // namespace orchestrate::emit
