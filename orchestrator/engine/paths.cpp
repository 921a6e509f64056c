// Joins a mount and a path below it.

#include "engine/paths.hpp"

#include "support/os/files.hpp"

namespace orchestrate {

SourcePath Mount::at(const std::string& path) const {
  // Most paths are plain already, and `fs::path` is slow for a package's thousands.
  const bool is_plain = !path.empty() && !path.starts_with('/') && !path.starts_with('.') && !path.ends_with('/') &&
                        path.find("//") == std::string::npos && path.find("/.") == std::string::npos;
  if (is_plain) {
    return {.text = name + "/" + path, .real = folder + "/" + path};
  }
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
