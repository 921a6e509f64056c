// Writes the cy module, whose capsules hand a library's functions to compiled code. tables.h describes its rows.

#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/layouts.hpp"
#include "bindgen/emit/table_source.hpp"

#include <fmt/core.h>

#include <set>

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

/// A hand-made layer may know a function by any of its C names. Rows come in the order of the functions.
PackedRows capsule_rows(const model::Library& library, StringTable& strings) {
  const Speller speller(library.declarations);
  std::set<std::string> taken;
  for (const auto& function : library.functions) {
    taken.insert(capsule_key(function));
  }
  PackedRows rows;
  for (uint32_t index = 0; index < library.functions.size(); ++index) {
    const model::Function& function = library.functions[index];
    const auto add = [&](const std::string& name, const std::string& signature) {
      rows.add(tables::Capsule{.name = strings.add(name), .signature = strings.add(signature), .function = index});
    };
    const std::string signature = capsule_signature(speller, function);
    add(capsule_key(function), signature);
    Strings other_names = function.other_names;
    other_names.push_back(function.declaration->name);
    for (const auto& name : other_names) {
      if (!is_python_keyword(name) && taken.insert(name).second) {
        add(name, signature);
      }
    }
    if (const std::string declared = cython_signature(speller, *function.declaration); declared != signature) {
      add(key_of_unchanged_signature(function), declared);
    }
  }
  return rows;
}

} // namespace

std::string cy_source(const model::Library& library) {
  TableSource source(library);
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
    rows.add(tables::CyFunction{.failure = failure->second});
  }
  const PackedRows capsules = capsule_rows(library, source.strings);
  return source.finish(
      "cy" + library.recipe.name,
      code + "\nusing Failure = void*;\n\n" + array_definition("Failure", "failures", failures) +
          rows.definition("functions") + capsules.definition("capsules") +
          fmt::format(
              "Cy table = {{{}, \"{}\", strings, (const CyFunction*)functions, {}, (const Capsule*)capsules, {},\n"
              "            orchestrate_forwarders, &orchestrate_forwarding, failures, nullptr, nullptr}};\n",
              library.cuda_major, library.recipe.name, rows.size(), capsules.size()),
      fmt::format("#include <orchestrate/forwarders.h>\n\nORCHESTRATE_DEFINE_FORWARDERS({});", rows.size()));
}

} // namespace orchestrate::emit
