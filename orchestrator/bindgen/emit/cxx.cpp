#include "bindgen/emit/cxx.hpp"

#include "bindgen/emit/emit.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <array>

namespace orchestrate::emit {

std::string includes(const Recipe& recipe) {
  // C's own keywords, for headers that were never meant for C++.
  std::string lines = "#include <stdbool.h>\n#include <stddef.h>\n"
                      "#if defined(__cplusplus) && !defined(restrict)\n#define restrict __restrict\n#endif\n"
                      "#if defined(__cplusplus) && !defined(_Bool)\n#define _Bool bool\n#endif\n";
  for (const auto& define : recipe.defines) {
    const size_t equals = define.find('=');
    lines += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", define.substr(0, equals),
                         equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  for (const auto& header : recipe.headers) {
    lines += fmt::format("#include \"{}\"\n", header);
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

Speller::Speller(const model::Library& library) {
  for (const auto& declaration : library.declarations.enums) {
    tags_[declaration.name] = declaration.spelling;
  }
  for (const auto& declaration : library.declarations.records) {
    tags_[declaration.name] = declaration.spelling;
  }
}

std::string Speller::leaf(const c::Type& type) const {
  const bool tagged = type.kind == c::Type::Kind::enumeration || type.kind == c::Type::Kind::record;
  return type.aliased ? type.alias : tagged ? tags_.at(type.name) : type.name;
}

std::string Speller::operator()(const c::Type& type, const std::string& name) const {
  return c::spell(type, name, [this](const c::Type& inner) { return leaf(inner); });
}

std::string Speller::prototype(const c::Function& function, const std::string& declarator, const Strings& names) const {
  Strings parameters;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    parameters.push_back((*this)(*function.parameters[i].type, names.empty() ? "" : names[i]));
  }
  return (*this)(*function.result,
                 fmt::format("{}({})", declarator, parameters.empty() ? "void" : join(parameters, ", ")));
}

std::string Module::alias_for(const std::string& spelling) {
  const auto [entry, added] = aliases_.try_emplace(spelling, fmt::format("orchestrate_type_{}", aliases_.size()));
  if (added) {
    add_with_header(fmt::format("typedef {} {};\n", spelling, entry->second));
  }
  return entry->second;
}

std::string Module::machine_type(const c::Type& type) {
  switch (type.kind) {
  case c::Type::Kind::void_:
  case c::Type::Kind::floating: return type.name;
  case c::Type::Kind::record: {
    c::Type plain = type;
    plain.aliased = nullptr;
    return alias_for(speller_.leaf(plain));
  }
  default: return "int64_t";
  }
}

std::string Module::finish(const std::string& module_name, const std::string& tables, std::string_view opening) const {
  return fmt::format("// {}\n{}\n\n{}namespace orchestrate::tables {{\nnamespace {{\n\n{}{}\n"
                     "}} // namespace\n}} // namespace orchestrate::tables\n\n"
                     "extern \"C\" __attribute__((visibility(\"default\"))) void* PyInit_{}() {{\n"
                     "  return orchestrate::tables::define_module(&orchestrate::tables::table);\n}}\n",
                     generated_notice, opening,
                     with_header_.empty() ? "" : includes(library_.recipe) + "\n" + with_header_ + "\n",
                     strings.definition(), tables, module_name);
}

const char* scalar_name(model::Scalar scalar) {
  static constexpr std::array names = {"none",  "bool",   "int8",    "uint8",   "int16", "uint16", "int32", "uint32",
                                       "int64", "uint64", "float32", "float64", "intp",  "string", "record"};
  return names.at(static_cast<size_t>(scalar));
}

Strings numbered_names(size_t count) {
  Strings names;
  for (size_t i = 0; i < count; ++i) {
    names.push_back(fmt::format("a{}", i));
  }
  return names;
}

} // namespace orchestrate::emit
