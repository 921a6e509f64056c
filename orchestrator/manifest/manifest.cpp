#include "manifest/manifest.hpp"

#include "support/error.hpp"
#include "support/resources.hpp"

#include <array>
#include <ranges>
#include <set>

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

std::set<int> majors_known_to(const Node& entry) {
  std::set<int> majors;
  for (const Node& major : items_of(entry.find("known-majors"))) {
    majors.insert(std::stoi(major.text));
  }
  return majors;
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

void read_lines(const Node& value, Manifest& manifest) {
  manifest.majors.clear();
  for (const auto& item : items_of(&value)) {
    // As a number, 12.10 would be 12.1.
    const auto line = item.kind == Node::Kind::other ? std::nullopt : parse_line(item.text);
    if (!line) {
      item.location.fail(
          R"(expected a CUDA major from 12 on, or releases of one in quotes: 13, "12.9" or ">=12.4,<12.9")");
    }
    if (!manifest.pins.emplace(line->major, *line).second) {
      item.location.fail(fmt::format("{} is listed twice", line->major));
    }
    manifest.majors.push_back(line->major);
  }
  if (manifest.majors.empty()) {
    value.location.fail("list at least one CUDA major, such as [13, 12]");
  }
}

/// The lines that a library or extension belongs to.
std::vector<int> majors_of(const Node& table, const std::vector<int>& registered) {
  const Node* listed = table.find("cuda");
  std::vector<int> majors;
  for (const auto& item : items_of(listed)) {
    if (!contains(registered, majors.emplace_back(item.integer(12, 99)))) {
      item.location.fail(unregistered_line(majors.back(), registered));
    }
  }
  if (listed && majors.empty()) {
    listed->location.fail("list at least one CUDA major, or leave the key out for all of them");
  }
  return listed ? majors : registered;
}

void read_extensions(const std::vector<Node>& tables, const Node* cython, Manifest& manifest) {
  std::map<int, CythonSettings> shared;
  for (const int major : manifest.majors) {
    const Node chosen = cython ? cython->for_major(major) : Node();
    TableReader reader(chosen);
    read_cython_settings(reader, shared[major]);
    reader.finish();
    manifest.extensions[major];
  }
  for (const auto& table : tables) {
    for (const int major : majors_of(table, manifest.majors)) {
      manifest.extensions[major].push_back(read_extension(table.for_major(major), shared[major]));
    }
  }
}

void read_libraries(const Node& tables, Manifest& manifest) {
  const Strings names = tables.keys();
  for (const int major : manifest.majors) {
    manifest.libraries[major];
  }
  for (const auto& library : tables.entries()) {
    check_library_name(library, names);
    const Node base = base_of(library);
    for (const int major : majors_of(library, manifest.majors)) {
      Node merged = base.for_major(major);
      merged.override_with(library.for_major(major));
      merged.name = library.name;
      std::erase_if(merged.children, [](const Node& key) { return key.name == "cuda"; });
      manifest.libraries[major].push_back(read_recipe(merged));
    }
  }
}

} // namespace

std::string unregistered_line(int major, const std::vector<int>& registered) {
  Strings lines;
  for (const int line : registered) {
    lines.push_back(std::to_string(line));
  }
  return fmt::format("CUDA {} is not a release line of this project; the registered lines are {}. "
                     "To build it, add it to `cuda` in [tool.orchestrate].",
                     major, join(lines, ", "));
}

Node Manifest::metadata(std::string_view key) const {
  const Node* project = surroundings.find("project");
  const Node* value = project ? project->find(key) : nullptr;
  return value ? *value : Node();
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
  Manifest manifest = load_top_manifest(observer, root);
  if (manifest.package.empty()) {
    throw UsageError("{} only lists projects; name one, as in -C {}", (root / manifest_file_name).string(),
                     display_command({manifest.projects[0].text}));
  }
  return manifest;
}

Manifest load_top_manifest(Observer& observer, const fs::path& root) {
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
  Node document = parse_toml(text, file);
  const Node* tools = document.find("tool");
  const Node* table = tools ? tools->find("orchestrate") : nullptr;
  if (!table) {
    throw UsageError("{} has no [tool.orchestrate] table; `orchestrate init` adds one", file);
  }

  Manifest manifest = {.root = root};
  TableReader reader(*table);
  manifest.projects = items_of(reader.optional("projects"));
  const Node* libraries = reader.optional("library");
  const auto& extensions = reader.entries("extension");
  const bool only_lists = !manifest.projects.empty() && !libraries && extensions.empty();
  if (const Node* package = only_lists ? reader.optional("package") : reader.required("package", "\"acme.bindings\"")) {
    manifest.package = read_package(*package);
  }
  if (const Node* cuda = reader.optional("cuda")) {
    read_lines(*cuda, manifest);
  }
  manifest.launcher = reader.strings("launcher");
  manifest.strict = reader.boolean("strict", false);
  manifest.depends_on = items_of(reader.optional("depends-on"));
  const Node* cython = reader.optional("cython");
  const std::array automation = {reader.optional("plan"), reader.optional("check"), reader.optional("ci")};
  reader.finish();

  // Backwards, so that the workflow ends with the current line's values.
  for (const int major : manifest.majors | std::views::reverse) {
    manifest.automation[major] = read_automation(automation[0], automation[1], automation[2], major, manifest.workflow);
  }
  read_extensions(extensions, cython, manifest);
  read_libraries(libraries ? *libraries : Node(), manifest);
  std::erase_if(std::ranges::find(document.children, "tool", &Node::name)->children,
                [](const Node& tool) { return tool.name == "orchestrate"; });
  manifest.surroundings = std::move(document);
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

std::vector<int> catalogue_majors() {
  std::set<int> majors;
  for (const auto& name : catalogue_names()) {
    majors.merge(majors_known_to(catalogue_entry(name)));
  }
  return {majors.begin(), majors.end()};
}

const std::vector<Recipe>& catalogue(int major) {
  static std::map<int, std::vector<Recipe>> read_so_far;
  const auto [recipes, is_new] = read_so_far.try_emplace(major);
  if (is_new) {
    for (const auto& name : catalogue_names()) {
      if (const Node entry = catalogue_entry(name); majors_known_to(entry).contains(major)) {
        recipes->second.push_back(read_recipe(entry.for_major(major)));
      }
    }
  }
  return recipes->second;
}

} // namespace orchestrate
