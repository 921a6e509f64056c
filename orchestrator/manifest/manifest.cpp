// Reads [tool.orchestrate]. Each library, target and step is read once for every line that it belongs to,
// so a mistake shows whichever line is being built.

#include "manifest/manifest.hpp"

#include "manifest/by_platform.hpp"
#include "manifest/catalogue.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

constexpr size_t largest_manifest = 8 << 20;

/// The catalogue entry beneath a library's table, or an empty table.
Node base_of(const Node& library, Platform platform) {
  const Node* chosen = library.find("catalogue");
  if (chosen && chosen->text == "false") {
    return {};
  }
  const std::string& name = chosen ? chosen->string() : library.name;
  if (contains(catalogue_names(), name)) {
    return for_platform(catalogue_entry(name, library), platform);
  }
  // A table with keys of its own, and no `catalogue`, is the user's own library.
  if (chosen || library.entries().empty()) {
    const Location& place = chosen ? chosen->location : library.location;
    place.fail(not_in_catalogue(name) + " A library of your own needs `headers`, and `soname` or `sources`.");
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
    const auto line = parse_line(item.text);
    // A release must be in quotes: as a number, 12.10 would be 12.1.
    if (!line || item.kind == Node::Kind::other) {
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

/// The lines that a library, target or step belongs to, each once.
std::vector<int> majors_of(const Node& table, const std::vector<int>& registered) {
  const Node* listed = table.find("cuda");
  if (!listed) {
    return registered;
  }
  std::vector<int> majors;
  for (const auto& item : items_of(listed)) {
    const auto major = static_cast<int>(item.integer(Line::oldest_major, Line::last_major));
    if (!contains(registered, major)) {
      item.location.fail(unregistered_line(major, registered));
    }
    if (!contains(majors, major)) {
      majors.push_back(major);
    }
  }
  if (majors.empty()) {
    listed->location.fail("list at least one CUDA major, or leave the key out for all of them");
  }
  return majors;
}

/// The keys of [tool.orchestrate] that hold tables by name.
struct NamedTables {
  const Node* libraries = nullptr;
  std::vector<std::pair<TargetSettings::Kind, std::vector<Node>>> targets;
  std::vector<Node> steps;
  std::vector<Node> features;
  const Node* cython = nullptr;

  bool has_targets() const {
    return std::ranges::any_of(targets, [](const auto& kind) { return !kind.second.empty(); });
  }
};

NamedTables take_named_tables(TableReader& reader) {
  using enum TargetSettings::Kind;
  return {.libraries = reader.optional("library"),
          .targets = {{extension, reader.entries("extension")},
                      {static_library, reader.entries("static-library")},
                      {shared_library, reader.entries("shared-library")},
                      {device_code, reader.entries("device-code")}},
          .steps = reader.entries("step"),
          .features = reader.entries("feature"),
          .cython = reader.optional("cython")};
}

/// On Windows, "acme/libops.so.1" is "acme/libops.dll". `built_file` in _files.py knows that too.
std::string path_on_platform(const std::string& library, Platform platform) {
  return platform.is_windows() ? platform.shared_object_file(library.substr(0, library.rfind(".so"))) : library;
}

void read_targets_and_steps(const NamedTables& tables, int major, Manifest& manifest) {
  const auto is_on_line = [&](const Node& table) { return contains(majors_of(table, manifest.majors), major); };
  const Node cython_table = tables.cython ? tables.cython->for_major(major) : Node();
  TableReader reader(cython_table);
  CythonSettings cython;
  read_cython_settings(reader, cython);
  reader.finish();

  Tables& line = manifest.written[major];
  for (const auto& [kind, of_kind] : tables.targets) {
    for (const Node& table : of_kind) {
      if (is_on_line(table)) {
        TargetSettings& target = line.targets.emplace_back(read_target(table.for_major(major), kind, cython));
        if (kind == TargetSettings::Kind::shared_library) {
          target.installed_path = path_on_platform(target.installed_path, manifest.platform);
        }
      }
    }
  }
  for (const Node& table : tables.steps) {
    if (is_on_line(table)) {
      line.steps.push_back(read_step(table.for_major(major)));
    }
  }
  std::vector<Feature>& features = manifest.features[major];
  for (const Node& table : tables.features) {
    features.push_back(read_feature(table.for_major(major)));
  }
}

/// It has the package's name in it, since a process loads only one library of each soname.
void add_soname_of_built_library(const Manifest& manifest, Node& library) {
  const std::string name = replace_all(manifest.package, ".", "_") + "_" + library.name;
  if (library.find("sources") && !library.find("soname")) {
    library.children.push_back({.kind = Node::Kind::string,
                                .name = "soname",
                                .location = library.location,
                                .text = manifest.platform.shared_library_file(name)});
  }
}

void read_libraries(const Node& tables, Manifest& manifest) {
  const Strings names = tables.keys();
  for (const auto& library : tables.entries()) {
    check_library_name(library, names);
    const Node base = base_of(library, manifest.platform);
    for (const int major : majors_of(library, manifest.majors)) {
      Node merged = merge_in_style(base.for_major(major), library.for_major(major));
      merged.name = library.name;
      std::erase_if(merged.children, [](const Node& key) { return key.name == "cuda"; });
      add_soname_of_built_library(manifest, merged);
      Tables& line = manifest.written[major];
      const Recipe& recipe = line.libraries.emplace_back(read_recipe(merged));
      if (recipe.target) {
        line.targets.emplace_back(*recipe.target).installed_path =
            fmt::format("{}/_libs/{}", replace_all(manifest.package, ".", "/"), recipe.sonames.front());
      }
    }
  }
}

void check_all_references(const Manifest& manifest) {
  Strings names;
  for (const auto& [major, line] : manifest.written) {
    for (const TargetSettings& target : line.targets) {
      if (!target.is_module() && target.kind != TargetSettings::Kind::device_code) {
        names.push_back(target.name);
      }
    }
    std::ranges::transform(line.steps, std::back_inserter(names), &Step::name);
  }
  for (const auto& [major, line] : manifest.written) {
    check_references(line, manifest.features.at(major), names);
  }
}

void resolve_line(Manifest& manifest, int major, const EnabledFeatures& enabled) {
  Tables resolved = resolve_tables(manifest.written.at(major), manifest.features.at(major), enabled);
  manifest.libraries[major] = std::move(resolved.libraries);
  manifest.targets[major] = std::move(resolved.targets);
  manifest.steps[major] = std::move(resolved.steps);
  manifest.enabled_features[major] = enabled.value_or(Strings());
}

void read_our_table(const Node& table, Manifest& manifest) {
  TableReader reader(table);
  manifest.projects = items_of(reader.optional("projects"));
  const NamedTables tables = take_named_tables(reader);
  const Node packaging = take_packaging_keys(reader);
  const bool has_own_content = tables.has_targets() || packaging.find("files");
  manifest.only_lists_projects =
      !manifest.projects.empty() && !tables.libraries && !has_own_content && !table.find("package");
  const bool needs_package = tables.libraries || (!has_own_content && manifest.projects.empty());
  const Node* package = needs_package ? reader.required("package", "\"acme.bindings\"") : reader.optional("package");
  if (package) {
    manifest.package = read_package(*package);
  }
  if (const Node* cuda = reader.optional("cuda")) {
    read_lines(*cuda, manifest);
  }
  if (const Node* platforms = reader.optional("platforms")) {
    manifest.platforms = read_platforms(*platforms);
  }
  manifest.launcher = reader.strings("launcher");
  manifest.strict = reader.boolean("strict", manifest.strict);
  manifest.allows_mixed_majors = reader.boolean("allow-mixed-majors", manifest.allows_mixed_majors);
  manifest.depends_on = items_of(reader.optional("depends-on"));
  const AutomationTables automation = {
      .plan = reader.optional("plan"), .check = reader.optional("check"), .ci = reader.optional("ci")};
  reader.finish();

  // Backwards, so that the workflow ends with the current line's values.
  for (auto major = manifest.majors.rbegin(); major != manifest.majors.rend(); ++major) {
    manifest.automation[*major] = read_automation(automation, *major, manifest.workflow);
  }
  for (const int major : manifest.majors) {
    read_targets_and_steps(tables, major, manifest);
    manifest.packaging[major] = read_packaging(packaging, major);
  }
  read_libraries(tables.libraries ? *tables.libraries : Node(), manifest);
  check_all_references(manifest);
  for (const int major : manifest.majors) {
    resolve_line(manifest, major, std::nullopt);
  }
}

Node without_our_table(Node document) {
  Node& tools = *std::ranges::find(document.children, "tool", &Node::name);
  std::erase_if(tools.children, [](const Node& tool) { return tool.name == "orchestrate"; });
  return document;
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

void Manifest::select_features(const FeatureChoice& choice, Observer& observer) {
  for (const int major : majors) {
    if (!features.at(major).empty()) {
      resolve_line(*this, major, orchestrate::enabled_features(features.at(major), choice, observer));
    }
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

Manifest load_manifest(Observer& observer, const fs::path& root, Platform platform) {
  Manifest manifest = load_top_manifest(observer, root, platform);
  if (manifest.only_lists_projects) {
    throw UsageError("{} only lists projects; name one, as in -C {}", (root / manifest_file_name).string(),
                     display_command({manifest.projects[0].text}));
  }
  return manifest;
}

Manifest load_top_manifest(Observer& observer, const fs::path& root, Platform platform) {
  const fs::path file = root / manifest_file_name;
  if (os::status(file).size > largest_manifest) {
    throw UsageError("{} is larger than the limit of {} MiB", file.string(), largest_manifest >> 20U);
  }
  const auto text = observer.read(file);
  if (!text) {
    throw UsageError("cannot read {}; check its permissions", file.string());
  }
  return parse_manifest(*text, root, platform);
}

std::optional<Manifest> load_nearest_manifest(Observer& observer, const fs::path& folder, Platform platform) {
  const auto root = find_project(folder);
  // Another tool's pyproject.toml is not even parsed, so that its mistakes are not reported as ours.
  if (!root || observer.read(*root / manifest_file_name).value_or("").find("tool.orchestrate") == std::string::npos) {
    return std::nullopt;
  }
  Manifest manifest = load_top_manifest(observer, *root, platform);
  if (manifest.only_lists_projects) {
    return std::nullopt;
  }
  return manifest;
}

Manifest parse_manifest(std::string_view text, const fs::path& root, Platform platform) {
  const std::string file = root / manifest_file_name;
  Node document = parse_toml(text, file);
  const Node* tools = document.find("tool");
  const Node* table = tools ? tools->find("orchestrate") : nullptr;
  if (!table) {
    throw UsageError("{} has no [tool.orchestrate] table; `orchestrate init` adds one", file);
  }

  Manifest manifest = {.root = root, .platform = platform};
  const Node settled = for_platform(*table, platform);
  manifest.varies_by_platform = settled.canonical() != table->canonical();
  try {
    read_our_table(settled, manifest);
  } catch (const UsageError& error) {
    if (!manifest.varies_by_platform) {
      throw;
    }
    throw UsageError("{}\nThe manifest was read for {}.", error.what(), platform.name());
  }
  manifest.surroundings = without_our_table(std::move(document));
  return manifest;
}

} // namespace orchestrate
