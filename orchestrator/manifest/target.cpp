// Reads the table of a target, and its groups.

#include "manifest/target.hpp"

#include "support/quote.hpp"

#include <fmt/core.h>

#include <array>

namespace orchestrate {
namespace {

using TargetKind = TargetSettings::Kind;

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

TargetSettings::Cudart read_cudart(const Node& value) {
  constexpr std::array modes = {TargetSettings::Cudart::static_, TargetSettings::Cudart::shared,
                                TargetSettings::Cudart::none};
  return modes.at(value.choice({"static", "shared", "none"}));
}

CompileKeys read_compile_keys(TableReader& reader) {
  return {.include_dirs = reader.strings("include-dirs"),
          .package_include_dirs = reader.strings("package-include-dirs"),
          .defines = reader.strings("defines"),
          .flags = reader.strings("flags"),
          .c_flags = reader.strings("c-flags"),
          .nvcc_flags = reader.strings("nvcc-flags"),
          .architectures = reader.strings("architectures")};
}

/// Device code is not linked to any library of the host.
LinkKeys read_link_keys(TableReader& reader, TargetKind kind) {
  LinkKeys keys;
  if (kind != TargetKind::device_code) {
    keys = {.link_flags = reader.strings("link-flags"),
            .library_dirs = reader.strings("library-dirs"),
            .package_library_dirs = reader.strings("package-library-dirs"),
            .libraries = reader.strings("libraries"),
            .provided_symbols = reader.strings("provided-symbols")};
  }
  if (const Node* uses = reader.optional("uses")) {
    uses->strings(); // Refuses any other value.
    keys.uses = items_of(uses);
  }
  return keys;
}

std::vector<Group> read_groups(TableReader& target, TargetKind kind) {
  std::vector<Group> groups;
  for (const Node& table : items_of(target.optional("group"))) {
    TableReader reader(table);
    reader.optional("platforms"); // A group for other platforms does not get here.
    groups.push_back({.location = table.location,
                      .sources = reader.strings("sources"),
                      .when = read_condition(reader),
                      .compile = read_compile_keys(reader),
                      .link = read_link_keys(reader, kind)});
    reader.finish();
  }
  return groups;
}

TargetSettings read_common_keys(const Node& table, TableReader& reader, TargetKind kind) {
  TargetSettings target;
  target.kind = kind;
  target.name = table.name;
  target.location = table.location;
  target.sources = reader.strings("sources");
  // The caller has read these two.
  reader.optional("cuda");
  reader.optional("platforms");
  target.when = read_condition(reader);
  target.exclude = reader.strings("exclude");
  target.CompileKeys::add(read_compile_keys(reader));
  target.LinkKeys::add(read_link_keys(reader, kind));
  target.groups = read_groups(reader, kind);
  target.relocatable_device_code = reader.boolean("relocatable-device-code", target.relocatable_device_code);
  if (kind == TargetKind::device_code) {
    return target;
  }
  target.precompile = reader.boolean("precompile", target.precompile);
  if (const Node* cudart = reader.optional("cudart")) {
    target.cudart = read_cudart(*cudart);
  }
  return target;
}

void read_extension_keys(TableReader& reader, const CythonSettings& cython, TargetSettings& extension) {
  extension.strip_suffix = reader.strings("strip-suffix");
  extension.limited_api = reader.boolean("limited-api", extension.limited_api);
  extension.stubs = reader.boolean("stubs", extension.stubs);
  extension.cython = cython;
  read_cython_settings(reader, extension.cython);
}

/// A path that stays within the installed packages.
bool is_installable_path(const std::string& path, const std::string& endings) {
  const Strings parts = split(path, "/");
  const auto is_hidden = [](const std::string& part) { return part.starts_with('.'); };
  return join(parts, "/") == path && std::ranges::none_of(parts, is_hidden) && matches(endings, path) &&
         path.find_first_of("\\:*?\n") == std::string::npos;
}

void check_target_name(const Node& table, TargetKind kind) {
  const std::string& name = table.name;
  const char* expected = nullptr;
  if (kind == TargetKind::extension) {
    if (std::ranges::count(name, '*') > 1 || !is_module_name(replace_all(name, "*", "x"))) {
      expected = "a module's dotted name in quotes, such as \"acme.kernels\", with at most one *";
    }
  } else if (kind == TargetKind::shared_library) {
    if (!is_installable_path(name, "*.so|*.so.[0-9]*")) {
      expected = "the library's path in the installed package, in quotes, such as \"acme/libops.so\"";
    }
  } else if (kind == TargetKind::device_code) {
    if (!is_installable_path(name, "*.fatbin|*.cubin|*.ptx|*.ltoir")) {
      expected = "the file's path in the installed package, in quotes, such as \"acme/kernels.fatbin\"; it ends in "
                 ".fatbin, .cubin, .ptx or .ltoir";
    }
  } else if (!is_identifier(replace_all(name, "-", "_"))) {
    expected = "a name of letters, digits, dashes and underscores, such as common";
  }
  if (expected) {
    table.location.fail(fmt::format("expected {}", expected));
  }
}

} // namespace

void CompileKeys::add(const CompileKeys& more) {
  for (const auto list : {&CompileKeys::include_dirs, &CompileKeys::package_include_dirs, &CompileKeys::defines,
                          &CompileKeys::flags, &CompileKeys::c_flags, &CompileKeys::nvcc_flags}) {
    append(this->*list, more.*list);
  }
  if (!more.architectures.empty()) {
    architectures = more.architectures;
  }
}

void LinkKeys::add(const LinkKeys& more) {
  for (const auto list : {&LinkKeys::link_flags, &LinkKeys::library_dirs, &LinkKeys::package_library_dirs,
                          &LinkKeys::libraries, &LinkKeys::provided_symbols}) {
    append(this->*list, more.*list);
  }
  uses.insert(uses.end(), more.uses.begin(), more.uses.end());
}

Strings TargetSettings::linked_libraries() const {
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

TargetSettings read_target(const Node& table, TargetKind kind, const CythonSettings& cython) {
  check_target_name(table, kind);
  TableReader reader(table);
  // Steps and groups can bring sources too.
  if (!table.find("uses") && !table.find("group")) {
    reader.required("sources", R"(["src/kernels.cu"])");
  }
  TargetSettings target = read_common_keys(table, reader, kind);
  if (kind == TargetKind::extension) {
    read_extension_keys(reader, cython, target);
    // Without quotes, TOML reads acme.kernels as a table within a table.
    if (!table.find("sources") && !table.children.empty() && table.children[0].find("sources") &&
        table.children[0].name != "group") {
      table.location.fail("put a dotted name in quotes: [tool.orchestrate.extension.\"" + table.name + "." +
                          table.children[0].name + "\"]");
    }
  } else if (kind != TargetKind::static_library) {
    target.installed_path = table.name;
  }
  reader.finish();
  return target;
}

TargetSettings read_library_target(const Node& table, TableReader& reader) {
  return read_common_keys(table, reader, TargetKind::bound_library);
}

} // namespace orchestrate
