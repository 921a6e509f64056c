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
  /// Each of these is guessed if it is empty.
  std::string soname;
  std::string prefix;
};

struct HeaderRecipe {
  /// TOML tables.
  std::string text;
  Strings warnings = {};
};

/// The tables for the library `name`, to follow `manifest_text` in the project at `options.root`.
HeaderRecipe propose_from_header(const BuildOptions& options, const std::string& manifest_text, const std::string& name,
                                 const HeaderHints& hints);

} // namespace orchestrate
