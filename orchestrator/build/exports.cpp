// Finds a recipe's library, and reads its symbols.

#include "build/exports.hpp"

#include "support/binary.hpp"

namespace orchestrate {

std::optional<fs::path> find_real_library(Workspace& workspace, const Recipe& recipe, int major) {
  const fs::path& root = workspace.manifest.root;
  Strings files = {os::variable(("ORCHESTRATE_LIBRARY_" + upper(recipe.name)).c_str())};
  if (!recipe.bundle.empty()) {
    files.push_back(root / recipe.bundle);
  }
  Strings folders;
  for (const auto& folder : recipe.library_dirs) {
    folders.push_back(root / folder);
  }
  append(folders, workspace.toolkit(major).library_dirs);
  append(folders, split(os::variable("LD_LIBRARY_PATH"), ":"));
  append(folders, workspace.toolchain->compiler(Language::cxx).library_dirs);
  for (const fs::path folder : folders) {
    for (const auto& soname : folder.filename() == Toolkit::link_only_folder ? Strings() : recipe.sonames) {
      files.push_back(folder / soname);
    }
  }
  const auto found =
      std::ranges::find_if(files, [](const fs::path& file) { return binary::read_symbols(file).has_value(); });
  if (recipe.target || found == files.end()) {
    return std::nullopt;
  }
  return fs::path(*found).lexically_normal();
}

std::set<std::string> exports_of(const fs::path& library) {
  std::vector<fs::path> files = {library};
  const binary::SharedLibrary described = binary::read_shared_library(library).value_or(binary::SharedLibrary());
  for (const auto& needed : described.needed) {
    files.push_back(library.parent_path() / needed);
  }
  std::set<std::string> exports;
  for (const fs::path& file : files) {
    const binary::Symbols symbols = binary::read_symbols(file).value_or(binary::Symbols());
    exports.insert(symbols.defined.begin(), symbols.defined.end());
  }
  return exports;
}

} // namespace orchestrate
