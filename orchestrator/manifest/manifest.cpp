#include "manifest/manifest.hpp"

#include "support/error.hpp"
#include "support/resources.hpp"

namespace orchestrate {
namespace {

constexpr std::string_view catalogue_folder = "bindings/catalogue/";
constexpr size_t largest_manifest = 8 << 20;

std::string not_in_catalogue(const std::string& name) {
  const std::string hint = did_you_mean(name, catalogue_names());
  return fmt::format("'{}' is not in the catalogue{}", name,
                     hint.empty() ? " (" + join(catalogue_names(), ", ") + ")." : hint);
}

/// An entry serves every version of its library, so each of its rules is optional, except those
/// that `overrides` restates.
Node catalogue_entry(const std::string& name, const Node& overrides = {}) {
  const std::string file = fmt::format("{}{}.toml", catalogue_folder, name);
  Node entry = parse_toml(resources().at(file), file);
  entry.name = name;
  for (Node& section : entry.children) {
    if (contains(Strings{"function", "enum", "struct"}, section.name)) {
      const Node* restated = overrides.find(section.name);
      for (Node& rule : section.children) {
        if (!restated || !restated->find(rule.name)) {
          rule.children.push_back({Node::Kind::boolean, "optional", rule.location, "true", {}});
        }
      }
    }
  }
  return entry;
}

/// The catalogue entry beneath a library's table, or an empty table.
Node base_of(const Node& library) {
  const Node* chosen = library.find("catalogue");
  if (chosen && chosen->text == "false") {
    return {};
  }
  const std::string& name = chosen ? chosen->string() : library.name;
  if (contains(catalogue_names(), name)) {
    return catalogue_entry(name, library);
  }
  if (chosen || library.entries().empty()) {
    (chosen ? chosen : &library)
        ->location.fail(not_in_catalogue(name) + " A library of your own needs `headers` and `soname`.");
  }
  return {};
}

void check_library_name(const Node& library, const Strings& siblings) {
  const std::string& name = library.name;
  if (!is_identifier(name) || is_python_keyword(name) || name.starts_with('_') || name == "utils") {
    library.location.fail("a library's name becomes a module's: use letters, digits and underscores, "
                          "start with a letter, and avoid Python keywords and 'utils'");
  }
  if (contains(siblings, "cy" + name)) {
    library.location.fail(fmt::format("its cy layer would clash with the library 'cy{}'; rename one", name));
  }
}

std::string read_package(const Node& value) {
  if (!is_module_name(value.string())) {
    value.location.fail(fmt::format("'{}' is not a Python package name such as \"acme.bindings\"", value.text));
  }
  return value.text;
}

std::vector<int> read_majors(const Node& value) {
  std::vector<int> majors;
  for (const auto& item : value.kind == Node::Kind::array ? value.children : std::vector{value}) {
    const auto major = static_cast<int>(item.integer(12, 99));
    if (contains(majors, major)) {
      item.location.fail(fmt::format("{} is listed twice", major));
    }
    majors.push_back(major);
  }
  if (majors.empty()) {
    value.location.fail("list at least one CUDA major, such as [13, 12]");
  }
  return majors;
}

std::vector<Extension> read_extensions(const std::vector<Node>& tables, const Node* cython, int major) {
  CythonSettings shared;
  if (cython) {
    const Node chosen = cython->for_major(major);
    TableReader reader(chosen);
    read_cython_settings(reader, shared);
    reader.finish();
  }
  std::vector<Extension> extensions;
  for (const auto& table : tables) {
    extensions.push_back(read_extension(table.for_major(major), shared));
  }
  return extensions;
}

} // namespace

void Manifest::require_major(int major) const {
  if (!contains(majors, major)) {
    Strings lines;
    for (const int line : majors) {
      lines.push_back(std::to_string(line));
    }
    throw UsageError("CUDA {} is not a release line of this project; the registered lines are {}. "
                     "To build it, add it to `cuda` in [tool.orchestrate].",
                     major, join(lines, ", "));
  }
}

std::optional<fs::path> find_project(const fs::path& start) {
  for (fs::path folder = start;; folder = folder.parent_path()) {
    if (os::is_file(os::status(folder / manifest_file_name).kind)) {
      return folder;
    }
    if (folder == folder.parent_path()) {
      return std::nullopt;
    }
  }
}

Manifest load_manifest(Observer& observer, const fs::path& root) {
  const fs::path file = root / manifest_file_name;
  if (os::status(file).size > largest_manifest) {
    throw UsageError("{} is larger than the limit of {} MiB", file.string(), largest_manifest >> 20U);
  }
  const auto text = observer.read(file);
  if (!text) {
    throw UsageError("cannot read {}; check its permissions", file.string());
  }
  return parse_manifest(*text, root);
}

Manifest parse_manifest(std::string_view text, const fs::path& root) {
  const std::string file = root / manifest_file_name;
  const Node document = parse_toml(text, file);
  const Node* tools = document.find("tool");
  const Node* table = tools ? tools->find("orchestrate") : nullptr;
  if (!table) {
    throw UsageError("{} has no [tool.orchestrate] table; `orchestrate init` adds one", file);
  }

  Manifest manifest = {.root = root};
  TableReader reader(*table);
  if (const Node* package = reader.required("package", "\"acme.bindings\"")) {
    manifest.package = read_package(*package);
  }
  if (const Node* cuda = reader.optional("cuda")) {
    manifest.majors = read_majors(*cuda);
  }
  manifest.launcher = reader.strings("launcher");
  manifest.strict = reader.boolean("strict", false);
  const auto& libraries = reader.entries("library");
  const auto& extensions = reader.entries("extension");
  const Node* cython = reader.optional("cython");
  reader.finish();

  for (const int major : manifest.majors) {
    manifest.libraries[major];
    manifest.extensions[major] = read_extensions(extensions, cython, major);
  }
  for (const auto& library : libraries) {
    check_library_name(library, table->find("library")->keys());
    const Node base = base_of(library);
    for (const int major : manifest.majors) {
      Node merged = base.for_major(major);
      merged.override_with(library.for_major(major));
      merged.name = library.name;
      manifest.libraries[major].push_back(read_recipe(merged));
    }
  }
  return manifest;
}

Strings catalogue_names() {
  Strings names;
  for (const auto& [path, content] : resources()) {
    if (path.starts_with(catalogue_folder)) {
      names.push_back(fs::path(path).stem());
    }
  }
  return names;
}

Recipe catalogue_recipe(const std::string& name, int major) {
  if (!contains(catalogue_names(), name)) {
    throw UsageError("{}", not_in_catalogue(name));
  }
  return read_recipe(catalogue_entry(name).for_major(major));
}

} // namespace orchestrate
