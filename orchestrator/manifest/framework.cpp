// Reads the descriptions in bindings/frameworks, which are compiled into the program.

#include "manifest/framework.hpp"

#include "support/os/files.hpp"
#include "support/resources.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

constexpr std::string_view frameworks_folder = "bindings/frameworks/";

/// An empty table stands for one that is absent.
Node table_at(TableReader& reader, const std::string& key) {
  const Node* table = reader.optional(key);
  return table ? *table : Node();
}

Framework::Statement read_statement(const Node& table) {
  TableReader reader(table);
  Framework::Statement statement = {.file = reader.string("file"), .variable = reader.string("variable")};
  reader.finish();
  return statement;
}

Framework::Runtime read_runtime(const Node& table) {
  TableReader reader(table);
  Framework::Runtime runtime = {.source = reader.string("source"),
                                .include_dirs = reader.strings("include-dirs"),
                                .flags = reader.strings("flags"),
                                .shared_defines = reader.strings("shared-defines")};
  reader.finish();
  return runtime;
}

Framework::StableAbi read_stable_abi(const Node& table) {
  TableReader reader(table);
  Framework::StableAbi abi = {.defines = reader.strings("defines"), .version_define = reader.string("version-define")};
  reader.finish();
  return abi;
}

void read_framework_compile_keys(TableReader& reader, Framework& framework) {
  for (const Node& layout : items_of(reader.optional("layouts"))) {
    framework.layouts.push_back(layout.strings());
  }
  framework.provides = reader.strings("provides");
  framework.defines = reader.strings("defines");
  framework.free_threaded_defines = reader.strings("free-threaded-defines");
  framework.name_define = reader.string("name-define");
  framework.flags = reader.strings("flags");
  framework.nvcc_flags = reader.strings("nvcc-flags");
  framework.architectures_variable = reader.string("architectures-variable");
  for (const Node& entry : reader.entries("architecture-names")) {
    framework.architecture_names[entry.name] = entry.string();
  }
  framework.precompile = reader.strings("precompile");
  if (const Node* size = reader.optional("precompiled-mib")) {
    framework.precompiled_mib = size->integer(1, 1 << 20);
  }
}

void read_framework_link_keys(TableReader& reader, Framework& framework) {
  framework.library_dir = reader.string("library-dir");
  framework.libraries = reader.strings("libraries");
  framework.python_libraries = reader.strings("python-libraries");
  framework.string_abi_library = reader.string("string-abi-library");
  framework.runtime = read_runtime(table_at(reader, "runtime"));
  framework.has_limited_api = reader.boolean("limited-api", true);
  framework.registers_on_load = reader.boolean("registers-on-load", false);
  framework.stub_generator = reader.string("stub-generator");
}

} // namespace

std::string Release::text() const { return fmt::format("{}.{}", major, minor); }

Release release_of(const std::string& version) {
  char* rest = nullptr;
  Release release = {.major = static_cast<int>(std::strtol(version.c_str(), &rest, 10))};
  if (*rest == '.') {
    release.minor = static_cast<int>(std::strtol(rest + 1, nullptr, 10));
  }
  return release;
}

Strings framework_names() {
  Strings names;
  for (auto file = resources().lower_bound(frameworks_folder);
       file != resources().end() && file->first.starts_with(frameworks_folder); ++file) {
    names.push_back(fs::path(file->first).stem());
  }
  return names;
}

Framework read_framework(const std::string& name, int major, Release release) {
  const std::string file = fmt::format("{}{}.toml", frameworks_folder, name);
  Node table = parse_toml(resources().at(file), file).for_major(major);
  if (const Node* since = table.find("since")) {
    for (const Node& change : std::vector<Node>(since->entries())) {
      if (release_of(change.name) <= release) {
        table.override_with(change);
      }
    }
  }
  TableReader reader(table);
  reader.optional("since");
  Framework framework = {.name = name,
                         .requirement = reader.string("requirement"),
                         .version = read_statement(table_at(reader, "version")),
                         .cuda = read_statement(table_at(reader, "cuda")),
                         .runs_with = reader.string("runs-with"),
                         .is_bound_to_release = reader.boolean("bound-to-release", false),
                         .stable_abi = read_stable_abi(table_at(reader, "stable-abi"))};
  if (framework.requirement.empty()) {
    framework.requirement = name;
  }
  read_framework_compile_keys(reader, framework);
  read_framework_link_keys(reader, framework);
  reader.finish();
  return framework;
}

} // namespace orchestrate
