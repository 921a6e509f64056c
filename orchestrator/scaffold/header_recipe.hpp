#pragma once

#include "build/workspace.hpp"

/// Proposes a recipe for a library from its header. The guessing is bindgen/propose's; this does the
/// looking, and tries each proposal out.
namespace orchestrate {

/// What the user says of the library. Relative paths start at the working folder.
struct HeaderHints {
  std::string header;
  Strings include_dirs;
  Strings include_first;
  /// Each of these is looked for if it is empty.
  std::string soname;
  std::string prefix;
};

struct HeaderRecipe {
  /// The whole manifest.
  std::string manifest_text;
  Strings warnings = {};
  Strings notes = {};
};

/// Adds the tables for the library `name` to the manifest of the project at `options.root`. For a library that is there
/// already, it adds only keys and rules that are missing.
HeaderRecipe propose_from_header(const BuildOptions& options, const std::string& manifest_text, const std::string& name,
                                 const HeaderHints& hints);

} // namespace orchestrate
