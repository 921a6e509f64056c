// Reads `files`, `version`, `dependencies` and `build-requires`.

#include "manifest/packaging.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

std::vector<Node> string_items(const Node* value) {
  if (value) {
    value->strings(); // Refuses any other value.
  }
  return items_of(value);
}

std::vector<Node> project_paths(const Node* value) {
  std::vector<Node> paths = string_items(value);
  for (Node& path : paths) {
    Strings parts = split(path.text, "/");
    std::erase(parts, ".");
    if (parts.empty() || path.text.starts_with('/') || contains(parts, "..")) {
      path.location.fail(
          fmt::format("'{}' is no path within the project; move it inside, or reach it through a link", path.text));
    }
    path.text = join(parts, "/");
  }
  return paths;
}

FileSettings read_files(const Node& table) {
  TableReader reader(table);
  FileSettings files;
  if (const Node* packages = reader.optional("packages")) {
    files.packages = project_paths(packages);
  }
  for (const Node& pattern : project_paths(reader.optional("exclude"))) {
    files.exclude.push_back(pattern.text);
  }
  files.include = project_paths(reader.optional("include"));
  reader.finish();
  return files;
}

VersionSettings read_version(const Node& table) {
  if (table.kind != Node::Kind::table) {
    table.location.fail(R"(the version itself belongs in [project]; here it is a table, such as { file = "VERSION" })");
  }
  TableReader reader(table);
  VersionSettings version = {.location = table.location,
                             .file = reader.string("file"),
                             .pattern = reader.string("pattern"),
                             .local = reader.string("local")};
  reader.finish();
  if (!version.pattern.empty() && version.file.empty()) {
    table.location.fail("`pattern` needs a `file` to search");
  }
  return version;
}

} // namespace

Node take_packaging_keys(TableReader& reader) {
  Node keys;
  for (const char* key : {"files", "version", "dependencies", "build-requires"}) {
    if (const Node* value = reader.optional(key)) {
      keys.children.push_back(*value);
    }
  }
  return keys;
}

Packaging read_packaging(const Node& keys, int major) {
  const Node chosen = keys.for_major(major);
  Packaging packaging = {.dependencies = string_items(chosen.find("dependencies")),
                         .build_requires = string_items(chosen.find("build-requires"))};
  if (const Node* files = chosen.find("files")) {
    packaging.files = read_files(*files);
  }
  if (const Node* version = chosen.find("version")) {
    packaging.version = read_version(*version);
  }
  return packaging;
}

} // namespace orchestrate
