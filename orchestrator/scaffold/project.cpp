// Chooses the tables that `init` and `add` append to pyproject.toml.

#include "scaffold/project.hpp"

#include "scaffold/kernel_files.hpp"
#include "scaffold/manifest_file.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

#include <cctype>

namespace orchestrate {
namespace {

void require_new_library(const ManifestFile& file, const fs::path& root, const std::string& name) {
  const Node document = parse_toml(file.text(), root / manifest_file_name);
  const Node* libraries = document.find("tool")->find("orchestrate")->find("library");
  if (libraries && libraries->find(name)) {
    throw UsageError("the project already has the library '{}'", name);
  }
}

std::string name_for_header(const NewLibraries& library) {
  const std::string& header = library.hints.header;
  if (!fs::is_regular_file(header)) {
    throw UsageError("--header: there is no file {}", header);
  }
  if (library.names.size() > 1) {
    throw UsageError("--header describes one library, so give at most one name");
  }
  return library.names.empty() ? identifier_from(fs::path(header).stem()) : library.names[0];
}

EditedManifest save_with_libraries(ManifestFile& file, const BuildOptions& options, const NewLibraries& libraries) {
  // A mistake in what is there already is reported first. From here on [tool.orchestrate] is known to exist.
  parse_manifest(file.text(), options.root);
  HeaderRecipe recipe;
  if (libraries.is_from_header()) {
    recipe = propose_from_header(options, file.text(), name_for_header(libraries), libraries.hints);
    file.replace(recipe.manifest_text);
  } else {
    for (const auto& name : libraries.names) {
      require_in_catalogue(name);
      require_new_library(file, options.root, name);
      file.append(fmt::format("\n[tool.orchestrate.library.{}]\n", name));
    }
  }
  return {.file = file.save(), .warnings = recipe.warnings, .notes = recipe.notes};
}

EditedManifest save_with_kernel(ManifestFile& file, const fs::path& root, const Strings& names) {
  if (names.size() > 1 || (!names.empty() && contains(catalogue_names(), names[0]))) {
    throw UsageError("with --kernel, give at most one name, for your own library; `orchestrate add` adds others");
  }
  const KernelFiles kernel = kernel_files(names.empty() ? "ops" : names[0]);
  for (const auto& [path, text] : kernel.sources) {
    if (fs::exists(root / path)) {
      throw UsageError("{} exists already; give the library another name, as in `orchestrate init --kernel filters`",
                       path);
    }
  }
  file.append(kernel.tables);
  EditedManifest edited = {.file = file.save()};
  for (const auto& [path, text] : kernel.sources) {
    os::write_file(root / path, text);
  }
  return edited;
}

std::string project_name(const NewProject& project, const Node& document, const fs::path& root) {
  if (!project.name.empty()) {
    return project.name;
  }
  const Node* metadata = document.find("project");
  if (metadata && metadata->find("name")) {
    return metadata->find("name")->text;
  }
  return root.filename();
}

/// The items of the `cuda` list, from the values of --cuda.
std::string listed_lines(const Strings& cuda) {
  if (cuda.empty() || contains(cuda, "all")) {
    return "13, 12";
  }
  if (!is_number(join(cuda, ""))) {
    throw UsageError("--cuda takes a major such as 12, or 'all'");
  }
  return join(cuda, ", ");
}

/// [tool.orchestrate], after those standard tables that the document lacks.
Strings first_tables(const Node& document, const BuildOptions& options, const NewProject& project) {
  const std::string name = lower(identifier_from(project_name(project, document, options.root)));
  Strings tables;
  if (!document.find("build-system")) {
    tables.emplace_back(
        "[build-system]\nrequires = [\"cuda-orchestrate\"]\nbuild-backend = \"cuda_orchestrate.backend\"\n");
  }
  if (!document.find("project")) {
    tables.push_back(fmt::format("[project]\nname = {}\nversion = \"0.1.0\"\n", quote(replace_all(name, "_", "-"))));
  }
  const std::string package = project.package.empty() ? name + ".bindings" : project.package;
  tables.push_back(
      fmt::format("[tool.orchestrate]\npackage = {}\ncuda = [{}]\n", quote(package), listed_lines(options.cuda)));
  return tables;
}

} // namespace

EditedManifest start_project(const BuildOptions& options, const NewProject& project, const NewLibraries& libraries) {
  const fs::path path = options.root / manifest_file_name;
  ManifestFile file(options.root);
  const Node document = parse_toml(file.original_text(), path);
  if (const Node* tools = document.find("tool"); tools && tools->find("orchestrate")) {
    throw UsageError("{} already has a [tool.orchestrate] table; `orchestrate add` adds a library", path.string());
  }
  if (!file.original_text().empty()) {
    file.append("\n");
  }
  file.append(join(first_tables(document, options, project), "\n"));
  EditedManifest edited = project.has_kernel ? save_with_kernel(file, options.root, libraries.names)
                                             : save_with_libraries(file, options, libraries);
  if (!fs::exists(options.root / ".gitignore")) {
    os::write_file(options.root / ".gitignore", "/build/\n/dist/\n/stand-ins/\n__pycache__/\n");
  }
  return edited;
}

EditedManifest add_libraries(const BuildOptions& options, const NewLibraries& libraries) {
  ManifestFile file(options.root);
  return save_with_libraries(file, options, libraries);
}

std::string identifier_from(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace_if(spaced, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::string name = join(split(spaced, " "), "_");
  if (name.empty()) {
    return "project";
  }
  if (!is_identifier(name) || is_python_keyword(name)) {
    return "lib_" + name;
  }
  return name;
}

} // namespace orchestrate
