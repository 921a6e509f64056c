// Writes a loader module, which finds a library's file and the address of each function in it. tables.h
// describes its rows.

#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/python_literals.hpp"
#include "bindgen/emit/table_source.hpp"
#include "manifest/line.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

/// What to tell a user who lacks the library.
std::string remedy(const model::Library& library) {
  const Recipe& recipe = library.recipe;
  if (recipe.from_driver) {
    return "It comes with the NVIDIA display driver; install that.";
  }
  if (recipe.target) {
    return "It is built with the package; install that again.";
  }
  Strings ways;
  if (!recipe.pip_packages.empty()) {
    Strings command = {"pip", "install"};
    append(command, pinned_requirements(recipe.pip_packages, {library.cuda_major}));
    ways.push_back("`" + display_command(command) + "`");
  }
  if (!recipe.conda_packages.empty()) {
    ways.push_back(fmt::format("`conda install -c conda-forge cuda-version={} {}`", library.cuda_major,
                               join(recipe.conda_packages, " ")));
  }
  if (ways.empty()) {
    return fmt::format("Install it, add its folder to {}, or correct `soname` in the manifest.",
                       is_dll_name(recipe.sonames.front()) ? "PATH" : "LD_LIBRARY_PATH");
  }
  return "Install it with " + join(ways, " or ") + ".";
}

/// The arguments of `_Search` in `_locate.py`.
std::string search_description(const model::Library& library) {
  const Recipe& recipe = library.recipe;
  return fmt::format("{}, {}, {}, {}, {}, {}, {}, {}", quote(recipe.name), python_list(recipe.sonames),
                     python_list(recipe.preload), python_bool(recipe.from_driver),
                     python_bool(recipe.soname_hides_major), quote(recipe.variant_variable), quote(remedy(library)),
                     quote(recipe.wheel_folder));
}

/// Defines the functions that inline wrappers call, to pass the call on to the library.
void define_callees(const model::Library& library, TableSource& source) {
  std::set<size_t> callees;
  for (const auto& function : library.functions) {
    callees.insert(function.needs.begin(), function.needs.end());
  }
  const Speller spell(library.declarations);
  for (const size_t index : callees) {
    const c::Function& callee = *library.functions[index].declaration;
    const Strings names = numbered_names(callee.parameters.size());
    source.add_with_header(fmt::format(
        "{} {{\n  return (({})__atomic_load_n(&orchestrate_addresses[{}], __ATOMIC_ACQUIRE))({});\n}}\n",
        spell.prototype(callee, callee.name, names), spell.prototype(callee, "(*)"), index, join(names, ", ")));
  }
}

/// The rows of tables::Wrapper, and the lists of needs that they point into.
struct WrapperRows {
  Strings wrappers;
  Strings needs;
};

/// Returns the Symbol's `wrapper`.
uint32_t add_wrapper(const model::Function& function, WrapperRows& rows, TableSource& source) {
  const size_t index = rows.wrappers.size();
  source.add_with_header(
      fmt::format("static void* const orchestrate_wrapper_{} = (void*)&{};\n", index, function.declaration->name));
  rows.wrappers.push_back(fmt::format("{{orchestrate_wrapper_{}, needs + {}}}", index, rows.needs.size()));
  for (const size_t need : function.needs) {
    rows.needs.push_back(std::to_string(need));
  }
  rows.needs.emplace_back("-1");
  return static_cast<uint32_t>(index + 1);
}

tables::Lookup lookup_row(const model::Lookup& lookup, StringTable& strings) {
  return {.symbols = strings.add(join(lookup.symbols, " ")),
          .version = lookup.version,
          .signature_since = lookup.signature_since};
}

tables::Symbol symbol_row(const model::Function& function, StringTable& strings) {
  const bool asks_library = function.usual.version != 0 || function.variant.version != 0;
  return {.name = strings.add(function.name),
          .declared_name = strings.add(function.declaration->name),
          .base_name = strings.add(asks_library ? function.base_name : ""),
          .usual = lookup_row(function.usual, strings),
          .variant = lookup_row(function.variant, strings)};
}

} // namespace

std::string needed_symbols(const model::Library& library) {
  std::string lines;
  for (const auto& function : library.functions) {
    if (!function.is_wrapper) {
      lines += fmt::format("{} {}\n", function.name, join(function.usual.symbols, " "));
    }
  }
  return lines;
}

std::string loader_source(const model::Library& library) {
  TableSource source(library);
  // Wrappers call through the addresses, so with any of them the array must come first, at file scope.
  const bool has_wrappers = std::ranges::any_of(library.functions, &model::Function::is_wrapper);
  const std::string addresses = fmt::format("static void* orchestrate_addresses[{}];\n", library.functions.size() + 1);
  if (has_wrappers) {
    source.add_with_header(addresses);
    define_callees(library, source);
  }

  PackedRows symbols;
  WrapperRows rows;
  for (const auto& function : library.functions) {
    tables::Symbol symbol = symbol_row(function, source.strings);
    if (function.is_wrapper) {
      symbol.wrapper = add_wrapper(function, rows, source);
    }
    symbols.add(symbol);
  }
  const tables::Text search = source.strings.add(search_description(library));
  const tables::Text proc_address = source.strings.add(library.recipe.proc_address_function);

  std::string code = symbols.definition("symbols") + array_definition("int32_t", "needs", rows.needs) +
                     array_definition("Wrapper", "wrappers", rows.wrappers);
  if (!has_wrappers) {
    code += addresses;
  }
  code += fmt::format("const Loader table = {{{}, \"{}\", strings, {}, {}, (const Symbol*)symbols, {}, wrappers, "
                      "orchestrate_addresses}};\n",
                      library.cuda_major, library.recipe.name, search, proc_address, symbols.size());
  return source.finish(library.recipe.name, code);
}

} // namespace orchestrate::emit
