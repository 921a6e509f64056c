// Writes strings and rows as C++ literals, and the frame of a source file around them.

#include "bindgen/emit/table_source.hpp"

#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/restated.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {

std::string undefine_plain_words(const c::Declarations& declarations) {
  std::string lines;
  for (const auto& macro : declarations.macros) {
    if (upper(macro.name) != macro.name) {
      lines += fmt::format("#undef {}\n", macro.name);
    }
  }
  return lines;
}

tables::Text StringTable::add(const std::string& text) {
  const auto [entry, added] = offsets_.try_emplace(text, size_);
  if (added) {
    literals_ += fmt::format("\n  {}", quote_bytes(text + '\0'));
    size_ += static_cast<tables::Text>(text.size() + 1);
  }
  return entry->second;
}

std::string StringTable::definition() const { return fmt::format("const char strings[] = \"\"{};\n\n", literals_); }

void PackedRows::add_bytes(std::string_view bytes) { literals_.append("\n  ").append(quote_bytes(bytes)); }

std::string PackedRows::definition(std::string_view name) const {
  return fmt::format("alignas(4) const char {}[] = \"\"{};\n\n", name, literals_);
}

std::string array_definition(std::string_view type, std::string_view name, const Strings& rows) {
  std::string code = fmt::format("const {} {}[] = {{\n", type, name);
  for (const auto& row : rows) {
    code += fmt::format("  {},\n", row);
  }
  return code + "  {}};\n\n";
}

std::string TableSource::alias_for(const std::string& spelling) {
  const auto [entry, added] = aliases_.try_emplace(spelling, fmt::format("orchestrate_type_{}", aliases_.size()));
  if (added) {
    add_with_header(fmt::format("typedef {} {};\n", spelling, entry->second));
  }
  return entry->second;
}

std::string TableSource::machine_type(const c::Type& type) {
  switch (type.kind) {
  case c::Type::Kind::void_:
  case c::Type::Kind::floating: return type.name;
  case c::Type::Kind::record: {
    if (declarations_.is_c_alone) {
      return alias_for(restated_type(type, declarations_));
    }
    c::Type plain = type;
    plain.aliased = nullptr;
    return alias_for(speller_.leaf(plain));
  }
  default: return "int64_t";
  }
}

std::string TableSource::finish(const std::string& module_name, const std::string& tables,
                                std::string_view opening) const {
  std::string header_code;
  if (declarations_.is_c_alone) {
    header_code = with_header_;
  } else if (!with_header_.empty()) {
    header_code = includes(recipe_) + "\n" + with_header_ + undefine_plain_words(declarations_) + "\n";
  }
  return fmt::format("// {}\n{}\n\n{}namespace orchestrate::tables {{\nnamespace {{\n\n{}{}\n"
                     "}} // namespace\n}} // namespace orchestrate::tables\n\n"
                     "extern \"C\" ORCHESTRATE_EXPORT void* PyInit_{}() {{\n"
                     "  return orchestrate::tables::define_module(&orchestrate::tables::table);\n}}\n",
                     generated_notice, opening, header_code, strings.definition(), tables, module_name);
}

} // namespace orchestrate::emit
