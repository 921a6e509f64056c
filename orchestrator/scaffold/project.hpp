#pragma once

#include "scaffold/header_recipe.hpp"

/// What `init` and `add` do. Each works on the project at `options.root`, and writes nothing unless the
/// result is a valid manifest.
namespace orchestrate {

struct NewLibraries {
  /// Names from the catalogue. With a header there is one library, and at most one name to give it.
  Strings names;
  HeaderHints hints;

  bool is_from_header() const { return !hints.header.empty(); }
};

struct NewProject {
  /// By default the one in [project], or else the folder's.
  std::string name;
  /// By default `<name>.bindings`.
  std::string package;
  /// Start with a library that is built from a kernel's source. The libraries' first name, if any, is then its name.
  bool has_kernel = false;
};

struct EditedManifest {
  fs::path file;
  Strings warnings = {};
  Strings notes = {};
};

/// Adds [tool.orchestrate] with the lines in `options.cuda`, whichever other tables a project needs, and a .gitignore.
EditedManifest start_project(const BuildOptions& options, const NewProject& project, const NewLibraries& libraries);

EditedManifest add_libraries(const BuildOptions& options, const NewLibraries& libraries);

/// A Python identifier made of the words of any text, as "my_lib" is of "my-lib".
std::string identifier_from(const std::string& text);

} // namespace orchestrate
