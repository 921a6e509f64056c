// The tables hold sizes and offsets that libclang worked out. These assertions fail the build where the
// compiler, under its own flags, would have others.

#include "bindgen/emit/layouts.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {

void add_layout_checks(const model::Library& library, TableSource& source) {
  if (library.declarations.is_c_alone) {
    return;
  }
  std::set<std::string_view> macros;
  for (const auto& macro : library.declarations.macros) {
    macros.insert(macro.name);
  }
  for (const auto& record : library.records) {
    const c::Record& declaration = *record.declaration;
    if (declaration.spelling.empty()) {
      continue;
    }
    const std::string type = source.alias_for(declaration.spelling);
    std::string checks =
        fmt::format("sizeof({0}) == {1} && alignof({0}) == {2}", type, declaration.size, declaration.alignment);
    for (const auto& field : declaration.fields) {
      // A macro that is defined after the struct may have taken a field's name.
      if (field.is_public && field.width_bits == 0 && !macros.contains(field.name)) {
        checks += fmt::format("\n  && __builtin_offsetof({}, {}) == {}", type, field.name, field.offset_bits / 8);
      }
    }
    source.add_with_header(fmt::format("static_assert({},\n  \"the compiler lays out {} differently from the scanner; "
                                       "check flags such as -fpack-struct, or leave it out with `skip`\");\n",
                                       checks, declaration.name));
  }
}

} // namespace orchestrate::emit
