#include "bindgen/emit/cxx.hpp"
#include "bindgen/emit/emit.hpp"
#include "bindgen/emit/python.hpp"
#include "manifest/line.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

std::string remedy(const model::Library& library) {
  const Recipe& recipe = library.recipe;
  if (recipe.from_driver) {
    return "It comes with the NVIDIA display driver; install that.";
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
  return ways.empty() ? "Install it, add its folder to LD_LIBRARY_PATH, or correct `soname` in the manifest."
                      : "Install it with " + join(ways, " or ") + ".";
}

/// The arguments of `_Search` in `_locate.py`.
std::string search_description(const model::Library& library) {
  const Recipe& recipe = library.recipe;
  return fmt::format("{}, {}, {}, {}, {}, {}, {}", quote(recipe.name), python_list(recipe.sonames),
                     python_list(recipe.preload), python_bool(recipe.from_driver),
                     python_bool(recipe.soname_hides_major), quote(recipe.variant_variable), quote(remedy(library)));
}

/// Defines the functions that inline wrappers call, to pass the call on to the library.
void define_callees(const model::Library& library, Module& module) {
  std::set<size_t> callees;
  for (const auto& function : library.functions) {
    callees.insert(function.needs.begin(), function.needs.end());
  }
  const Speller spell(library);
  for (const size_t index : callees) {
    const c::Function& callee = library.functions[index].declaration;
    const Strings names = numbered_names(callee.parameters.size());
    module.add_with_header(fmt::format(
        "{} {{\n  return (({})__atomic_load_n(&orchestrate_addresses[{}], __ATOMIC_ACQUIRE))({});\n}}\n",
        spell.prototype(callee, callee.name, names), spell.prototype(callee, "(*)"), index, join(names, ", ")));
  }
}

} // namespace

std::string loader_source(const model::Library& library) {
  Module module(library);
  const auto lookup = [&](const model::Lookup& way) {
    return tables::Lookup{module.strings.add(join(way.symbols, " ")), way.version};
  };
  const bool has_wrappers = std::ranges::any_of(library.functions, &model::Function::is_wrapper);
  const std::string addresses = fmt::format("static void* orchestrate_addresses[{}];\n", library.functions.size() + 1);
  if (has_wrappers) {
    module.add_with_header(addresses);
  }
  define_callees(library, module);

  PackedRows symbols;
  Strings wrappers;
  Strings needs;
  for (const auto& function : library.functions) {
    if (function.is_wrapper) {
      module.add_with_header(fmt::format("static void* const orchestrate_wrapper_{} = (void*)&{};\n", wrappers.size(),
                                         function.declaration.name));
      wrappers.push_back(fmt::format("{{orchestrate_wrapper_{}, needs + {}}}", wrappers.size(), needs.size()));
      for (const size_t need : function.needs) {
        needs.push_back(std::to_string(need));
      }
      needs.emplace_back("-1");
    }
    const bool asks_library = function.usual.version || function.variant.version;
    symbols.add(tables::Symbol{module.strings.add(function.c_name), module.strings.add(function.declaration.name),
                               module.strings.add(asks_library ? function.base_name : ""), lookup(function.usual),
                               lookup(function.variant),
                               static_cast<uint32_t>(function.is_wrapper ? wrappers.size() : 0)});
  }
  const tables::Text search = module.strings.add(search_description(library));
  const tables::Text proc_address = module.strings.add(library.recipe.proc_address_function);
  return module.finish(library.recipe.name,
                       symbols.definition("symbols") + array_definition("int32_t", "needs", needs) +
                           array_definition("Wrapper", "wrappers", wrappers) + (has_wrappers ? "" : addresses) +
                           fmt::format("const Loader table = {{{}, \"{}\", strings, {}, {}, (const Symbol*)symbols, "
                                       "{}, wrappers, orchestrate_addresses}};\n",
                                       library.cuda_major, library.recipe.name, search, proc_address, symbols.size()));
}

} // namespace orchestrate::emit
