// init and add. They only ever append to pyproject.toml, so its comments and layout stay.

#include "cli/commands.hpp"
#include "cli/header_recipe.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/quote.hpp"

namespace orchestrate::cli {
namespace {

std::string identifier_from(const std::string& text) {
  std::string spaced = text;
  std::ranges::replace_if(spaced, [](char c) { return !is_identifier(std::string("_") + c) || c == '_'; }, ' ');
  const std::string name = join(split(spaced, " "), "_");
  return is_identifier(name) && !is_python_keyword(name) ? name : name.empty() ? "project" : "lib_" + name;
}

void require_new(const std::string& text, const fs::path& root, const std::string& name) {
  const Node document = parse_toml(text, root / manifest_file_name);
  const Node* libraries = document.find("tool")->find("orchestrate")->find("library");
  if (libraries && libraries->find(name)) {
    throw UsageError("the project already has the library '{}'", name);
  }
}

std::string header_section(const Arguments& arguments, const fs::path& root, const std::string& text) {
  if (!fs::is_regular_file(arguments.header)) {
    throw UsageError("--header: there is no file {}", arguments.header);
  }
  if (arguments.words.size() > 1) {
    throw UsageError("--header describes one library, so give at most one name");
  }
  const std::string name =
      arguments.words.empty() ? identifier_from(fs::path(arguments.header).stem()) : arguments.words[0];
  require_new(text, root, name);
  return header_recipe(arguments, root, text, name);
}

/// `text` is the manifest so far, and `addition` what init puts before the libraries.
int extend(const Arguments& arguments, const fs::path& root, const std::string& text, std::string addition) {
  if (!text.empty() && !text.ends_with('\n')) {
    addition.insert(0, "\n");
  }
  parse_manifest(text + addition, root);
  if (!arguments.header.empty()) {
    addition += header_section(arguments, root, text + addition);
  }
  for (const auto& name : arguments.header.empty() ? arguments.words : Strings()) {
    catalogue_recipe(name, 13);
    require_new(text + addition, root, name);
    addition += fmt::format("\n[tool.orchestrate.library.{}]\n", name);
  }
  const std::string updated =
      text + (text.find("\r\n") == std::string::npos ? addition : replace_all(addition, "\n", "\r\n"));
  parse_manifest(updated, root);

  const fs::path file = fs::weakly_canonical(root / manifest_file_name);
  const fs::path temporary = file.string() + ".orchestrate-new";
  os::write_file(temporary, updated);
  if (fs::exists(file)) {
    fs::permissions(temporary, fs::status(file).permissions());
  }
  fs::rename(temporary, file);
  fmt::print("{}\n", file.string());
  log::info(arguments.header.empty() ? "Next: orchestrate build"
                                     : "Check the lines marked `guess`, then: orchestrate build");
  return 0;
}

std::string read_manifest_text(const fs::path& root) {
  const fs::path file = root / manifest_file_name;
  const auto text = os::read_file(file);
  if (!text && fs::exists(file)) {
    os::fail("read", file);
  }
  return text.value_or("");
}

} // namespace

int init(const Arguments& arguments) {
  const fs::path root = fs::current_path();
  const std::string text = read_manifest_text(root);
  const Node document = parse_toml(text, root / manifest_file_name);
  if (const Node* tools = document.find("tool"); tools && tools->find("orchestrate")) {
    throw UsageError("{} already has a [tool.orchestrate] table; `orchestrate add` adds a library",
                     (root / manifest_file_name).string());
  }
  const Node* project = document.find("project");
  const Node* declared = project ? project->find("name") : nullptr;
  const std::string name = lower(identifier_from(!arguments.name.empty() ? arguments.name
                                                 : declared              ? declared->text
                                                                         : root.filename().string()));

  Strings tables;
  if (!document.find("build-system")) {
    tables.emplace_back(
        "[build-system]\nrequires = [\"cuda-orchestrate\"]\nbuild-backend = \"cuda_orchestrate.backend\"\n");
  }
  if (!project) {
    tables.push_back(fmt::format("[project]\nname = {}\nversion = \"0.1.0\"\n", quote(replace_all(name, "_", "-"))));
  }
  const Strings& cuda = arguments.build.cuda;
  const bool all_lines = cuda.empty() || contains(cuda, "all");
  if (!all_lines && !is_number(join(cuda, ""))) {
    throw UsageError("--cuda takes a major such as 12, or 'all'");
  }
  tables.push_back(fmt::format("[tool.orchestrate]\npackage = {}\ncuda = [{}]\n",
                               quote(arguments.package.empty() ? name + ".bindings" : arguments.package),
                               all_lines ? "13, 12" : join(cuda, ", ")));
  extend(arguments, root, text, (text.empty() ? "" : "\n") + join(tables, "\n"));
  if (!fs::exists(root / ".gitignore")) {
    os::write_file(root / ".gitignore", "/build/\n/dist/\n/stand-ins/\n__pycache__/\n");
  }
  return 0;
}

int add(const Arguments& arguments) {
  if (arguments.words.empty() && arguments.header.empty()) {
    throw UsageError("name a library from the catalogue ({}), or give --header", join(catalogue_names(), ", "));
  }
  const fs::path root = arguments.project().root;
  return extend(arguments, root, read_manifest_text(root), "");
}

} // namespace orchestrate::cli
