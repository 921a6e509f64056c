// Joins a mount and a path below it.

#include "engine/paths.hpp"

#include "support/os/files.hpp"

namespace orchestrate {

SourcePath Mount::at(const std::string& path) const {
  // A leading ".." must stay behind the mount's name, where it leads to the parent of the real folder.
  fs::path joined = fs::path(name) / fs::path(path).lexically_normal();
  if (!joined.has_filename() || joined.filename() == ".") {
    joined = joined.parent_path();
  }
  const std::string text = joined;
  if (joined.is_absolute()) {
    return {.text = text, .real = text};
  }
  return {.text = text, .real = folder + text.substr(name.size())};
}

} // namespace orchestrate
