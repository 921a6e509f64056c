#pragma once

#include "build/workspace.hpp"

/// What the `docs` command makes: static pages that describe a project's libraries.
namespace orchestrate {

/// The pages of one major.
struct Reference {
  int major = 0;
  /// The page to open first.
  std::string index;
  /// Each library's page, by the library's name.
  std::map<std::string, std::string> pages;
};

/// Writes a reference of the named libraries, or of all, for each chosen major. It removes no file, and replaces
/// only those that it wrote: another in the way is a UsageError, before anything is written.
///
/// Several majors each get a `cu<major>` folder within `folder`. Without one it is always `build/docs/cu<major>`.
std::vector<Reference> write_references(const BuildOptions& options, const Strings& libraries, const fs::path& folder);

} // namespace orchestrate
