// Reads a [tool.orchestrate.extension] table.

#include "manifest/extension.hpp"

#include "support/quote.hpp"

#include <array>

namespace orchestrate {
namespace {

std::string python_literal(const Node& value) {
  switch (value.kind) {
  case Node::Kind::boolean: return value.boolean() ? "True" : "False";
  case Node::Kind::integer: return value.text;
  case Node::Kind::string: return quote(value.text);
  default: value.location.fail("expected a string, a whole number, true or false");
  }
}

/// Dotted keys such as `warn.unused` are tables to TOML, and one name to Cython.
void read_values(const std::vector<Node>& entries, const std::string& prefix,
                 std::map<std::string, std::string>& into) {
  for (const auto& entry : entries) {
    if (entry.kind == Node::Kind::table) {
      read_values(entry.children, prefix + entry.name + ".", into);
    } else {
      into[prefix + entry.name] = python_literal(entry);
    }
  }
}

Extension::Cudart read_cudart(const Node& value) {
  constexpr std::array modes = {Extension::Cudart::static_, Extension::Cudart::shared, Extension::Cudart::none};
  return modes.at(value.choice({"static", "shared", "none"}));
}

} // namespace

Strings Extension::shared_libraries() const {
  Strings names = libraries;
  if (cudart == Cudart::shared) {
    names.emplace_back("cudart");
  }
  return names;
}

void read_cython_settings(TableReader& reader, CythonSettings& settings) {
  read_values(reader.entries("directives"), "", settings.directives);
  read_values(reader.entries("compile-time"), "", settings.compile_time);
}

Extension read_extension(const Node& table, const CythonSettings& shared) {
  Extension extension;
  extension.name = table.name;
  extension.location = table.location;
  if (std::ranges::count(table.name, '*') > 1 || !is_module_name(replace_all(table.name, "*", "x"))) {
    table.location.fail("expected a module's dotted name in quotes, such as \"acme.kernels\", with at most one *");
  }
  TableReader reader(table);
  if (const Node* sources = reader.required("sources", R"(["src/kernels.cu"])")) {
    extension.sources = sources->strings();
  }
  reader.optional("cuda"); // The caller has read it.
  extension.exclude = reader.strings("exclude");
  extension.strip_suffix = reader.strings("strip-suffix");
  extension.include_dirs = reader.strings("include-dirs");
  extension.package_include_dirs = reader.strings("package-include-dirs");
  extension.defines = reader.strings("defines");
  extension.flags = reader.strings("flags");
  extension.c_flags = reader.strings("c-flags");
  extension.link_flags = reader.strings("link-flags");
  extension.library_dirs = reader.strings("library-dirs");
  extension.libraries = reader.strings("libraries");
  extension.provided_symbols = reader.strings("provided-symbols");
  extension.limited_api = reader.boolean("limited-api", extension.limited_api);
  extension.precompile = reader.boolean("precompile", extension.precompile);
  extension.stubs = reader.boolean("stubs", extension.stubs);
  extension.architectures = reader.strings("architectures");
  extension.nvcc_flags = reader.strings("nvcc-flags");
  extension.relocatable_device_code = reader.boolean("relocatable-device-code", extension.relocatable_device_code);
  if (const Node* cudart = reader.optional("cudart")) {
    extension.cudart = read_cudart(*cudart);
  }
  extension.cython = shared;
  read_cython_settings(reader, extension.cython);
  // Without quotes, TOML reads acme.kernels as a table within a table.
  if (!table.find("sources") && !table.children.empty() && table.children[0].find("sources")) {
    table.location.fail("put a dotted name in quotes: [tool.orchestrate.extension.\"" + table.name + "." +
                        table.children[0].name + "\"]");
  }
  reader.finish();
  return extension;
}

} // namespace orchestrate
