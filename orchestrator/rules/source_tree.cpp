// Finds the project's Python package, and walks folders through the observer.

#include "rules/source_tree.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

constexpr int deepest_folder = 32;

void walk(Observer& observer, const fs::path& root, const fs::path& relative, const std::string& skipped, int depth,
          Strings& files) {
  if (depth > deepest_folder) {
    throw Error("{} is more than {} folders deep; is a link there pointing to its own parent?",
                (root / relative).string(), deepest_folder);
  }
  for (const auto& name : observer.list(relative.empty() ? root : root / relative)) {
    if (matches(".*|*~|*.pyc|#*#", name) || relative / name == skipped) {
      continue;
    }
    if (observer.is_directory(root / relative / name)) {
      walk(observer, root, relative / name, skipped, depth + 1, files);
    } else if (observer.is_file(root / relative / name)) {
      files.push_back(relative / name);
    }
  }
}

} // namespace

std::string top_package(const Manifest& manifest) { return manifest.package.substr(0, manifest.package.find('.')); }

std::string source_folder(Observer& observer, const Manifest& manifest) {
  for (const char* folder : {"src", "."}) {
    if (observer.is_directory(manifest.root / folder / top_package(manifest))) {
      return folder;
    }
  }
  return {};
}

Strings files_under(Observer& observer, const fs::path& folder, const std::string& skipped) {
  Strings files;
  walk(observer, folder, {}, skipped, 0, files);
  return files;
}

} // namespace orchestrate
