// Writes the bodies of a lowpp module's initializers.

#include "bindgen/emit/initial_values.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

std::string defaults_by_offset(const model::Record& record) {
  std::string code;
  for (const auto& stated : record.defaults) {
    const c::Field& field = *std::ranges::find(record.declaration->fields, stated.field, &c::Field::name);
    code += fmt::format("  {{ const int64_t value = {}; __builtin_memcpy((char*){} + {}, &value, {}); }}\n",
                        stated.value, initialized_memory, field.offset_bits / 8, field.type->size);
  }
  return code;
}

} // namespace

std::string initial_value_code(const model::Record& record, const model::Library& library, TableSource& source) {
  const c::Record& declaration = *record.declaration;
  if (library.declarations.is_c_alone) {
    return defaults_by_offset(record);
  }
  const bool starts_as_zeros = record.initializer.empty() && record.defaults.empty() && !declaration.has_constructor;
  if (starts_as_zeros || declaration.spelling.empty()) {
    return "";
  }
  const std::string type = source.alias_for(declaration.spelling);
  // A static has zeroed padding, so equal structs have equal bytes.
  std::string code = fmt::format("  static const {0} orchestrate_first = {1};\n"
                                 "  __builtin_memcpy({2}, &orchestrate_first, sizeof({0}));\n",
                                 type, record.initializer.empty() ? "{}" : record.initializer, initialized_memory);
  for (const auto& stated : record.defaults) {
    code += fmt::format("  (({0}*){1})->{2} = (decltype(orchestrate_first.{2}))({3});\n", type, initialized_memory,
                        stated.field, stated.value);
  }
  return code;
}

std::string initial_value_code(const model::Variable& variable) {
  return fmt::format("  __builtin_memcpy({0}, (const void*)&{1}, sizeof {1});\n", initialized_memory,
                     variable.declaration->name);
}

} // namespace orchestrate::emit
