// Lends this machine's Python headers to another platform.

#include "rules/cross_python.hpp"

#include "support/resources.hpp"
#include "toolchain/target_python.hpp"

namespace orchestrate::rules {
namespace {

/// Each is offered by itself, since Python.h would take the pyconfig.h that lies beside it.
void add_headers_below(Context& context, const Mount& headers, const fs::path& folder) {
  for (const auto& name : context.observer.list(fs::path(headers.folder) / folder)) {
    const fs::path path = folder / name;
    if (name.ends_with(".h")) {
      context.cross_python_headers.emplace(cross_python_folder / path, headers.at(path));
    } else if (!folder.empty() || matches("cpython|internal", name)) {
      add_headers_below(context, headers, path);
    }
  }
}

} // namespace

const std::map<std::string, Input>& cross_python_headers(Context& context) {
  if (context.cross_python_headers.empty()) {
    const std::string path = fmt::format("{}/pyconfig.h", cross_python_folder);
    const std::string threading = context.toolchain.python().free_threaded ? "#define Py_GIL_DISABLED 1\n" : "";
    context.cross_python_headers.emplace(
        path, context.graph().add_literal(path, threading + std::string(resources().at("bindings/cross/pyconfig.h"))));
    add_headers_below(context, context.graph().add_mount("python", context.toolchain.python_headers()), "");
  }
  return context.cross_python_headers;
}

OutputPath python_import_library(Context& context, bool is_limited) {
  const std::string dll = python_dll(context.toolchain.python(), is_limited);
  OutputPath library = {fmt::format("objects/python/lib{}.a", dll)};
  if (context.graph().producer_of(library.text)) {
    return library;
  }
  const OutputPath definition = {fmt::format("objects/python/{}.def", dll)};
  Action listing = {
      .label = "list " + dll, .ingredients = context.toolchain.generator_identity(), .outputs = {definition}};
  listing.ingredients.push_back(Ingredient::setting("DLL", dll));
  for (const auto& [path, header] : cross_python_headers(context)) {
    // What lies in the folders below is no part of the limited API.
    if (dll != "python3.dll" || fs::path(path).parent_path() == cross_python_folder) {
      listing.inputs.push_back(header);
    }
  }
  listing.work = [dll](const Strings& headers, unsigned /*threads*/) {
    return Strings{python_dll_definition(dll, headers)};
  };
  context.graph().add(std::move(listing));

  const Compiler& compiler = context.toolchain.compiler(Language::cxx);
  Command command = {.argv = context.toolchain.dlltool(), .reports_all_reads = compiler.fetched.has_value()};
  append(command.argv, {"-d", definition.text, "-l", library.text});
  context.graph().add({.label = "import " + dll,
                       .ingredients = compiler.identity,
                       .inputs = {definition},
                       .outputs = {library},
                       .work = std::move(command)});
  return library;
}

} // namespace orchestrate::rules
