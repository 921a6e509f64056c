// Finds the project's Python packages, and walks folders through the observer.

#include "rules/source_tree.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

constexpr int deepest_folder = 32;

/// What git, Python and editors leave among the sources.
bool is_litter(std::string_view name) {
  const bool is_autosave = name.size() > 1 && name.starts_with('#') && name.ends_with('#');
  return name == ".git" || name.ends_with('~') || name.ends_with(".pyc") || is_autosave;
}

struct FolderWalk {
  Observer& observer;
  const fs::path root;
  /// A subfolder to leave out.
  const std::string skipped = {};
  const bool takes_hidden = false;
  Strings files = {};

  /// `prefix` is the folder's path from the root, with a slash unless it is empty.
  void enter(const std::string& prefix, int depth) {
    const std::string folder = prefix.empty() ? root : root / prefix.substr(0, prefix.size() - 1);
    if (depth > deepest_folder) {
      throw Error("{} is more than {} folders deep; is a link there pointing to its own parent?", folder,
                  deepest_folder);
    }
    for (const std::string& entry : observer.files_and_folders(folder)) {
      const bool is_folder = entry.ends_with('/');
      const std::string_view name(entry.data(), entry.size() - (is_folder ? 1 : 0));
      if (is_litter(name) || (name.starts_with('.') && !takes_hidden) || (prefix.empty() && name == skipped)) {
        continue;
      }
      if (is_folder) {
        enter(prefix + entry, depth + 1);
      } else {
        files.push_back(prefix + entry);
      }
    }
  }
};

/// A pattern, cut after its last fixed folder.
struct SplitPattern {
  explicit SplitPattern(const std::string& written) : whole(fs::path(written).lexically_normal()) {
    const size_t wildcard = whole.find_first_of("*?[");
    has_wildcard = wildcard != std::string::npos;
    base = whole.substr(0, whole.rfind('/', wildcard) + 1);
    below = whole.substr(base.size());
  }

  std::string whole;
  std::string base;
  std::string below;
  bool has_wildcard = false;
};

std::string first_name_in(const std::string& path) { return path.substr(0, path.find_first_of("./")); }

Strings likely_top_names(const Manifest& manifest, int major) {
  if (!manifest.package.empty()) {
    return {first_name_in(manifest.package)};
  }
  Strings names;
  for (const TargetSettings& target : manifest.written.at(major).targets) {
    if (target.kind != TargetSettings::Kind::static_library) {
      append_unique(names, first_name_in(target.name));
    }
  }
  append_unique(names, lower(join(split(manifest.metadata("name").text, "-_."), "_")));
  std::erase_if(names, [](const std::string& name) { return !is_identifier(name); });
  return names;
}

std::vector<OwnPackage> find_packages_by_name(Observer& observer, const Manifest& manifest, int major) {
  std::vector<OwnPackage> packages;
  for (const auto& name : likely_top_names(manifest, major)) {
    std::vector<OwnPackage> candidates = {{.folder = "src", .name = name}, {.folder = ".", .name = name}};
    if (manifest.package.empty()) {
      candidates.insert(candidates.end(),
                        {{.folder = "src", .name = name + ".py"}, {.folder = ".", .name = name + ".py"}});
    }
    const auto found = std::ranges::find_if(candidates, [&](const OwnPackage& candidate) {
      const std::string path = manifest.root / candidate.folder / candidate.name;
      return candidate.name == name ? observer.is_directory(path) : observer.is_file(path);
    });
    if (found != candidates.end()) {
      packages.push_back(*found);
    }
  }
  return packages;
}

OwnPackage listed_package(Observer& observer, const Manifest& manifest, const Node& entry) {
  const fs::path path = entry.text;
  const bool is_module = path.extension() == ".py";
  if (is_module ? !observer.is_file(manifest.root / path) : !observer.is_directory(manifest.root / path)) {
    entry.location.fail(fmt::format("there is no folder or .py file '{}'{}", entry.text,
                                    nearest_file(observer, manifest.root, entry.text)));
  }
  if (!is_identifier((is_module ? path.stem() : path.filename()).string())) {
    entry.location.fail(fmt::format("Python cannot import '{}'; rename it, or name the package within it", entry.text));
  }
  return {.folder = path.has_parent_path() ? path.parent_path() : ".", .name = path.filename()};
}

} // namespace

std::vector<OwnPackage> own_packages(Observer& observer, const Manifest& manifest, int major) {
  const auto& listed = manifest.packaging.at(major).files.packages;
  if (!listed) {
    return find_packages_by_name(observer, manifest, major);
  }
  std::vector<OwnPackage> packages;
  for (const Node& entry : *listed) {
    OwnPackage package = listed_package(observer, manifest, entry);
    for (const OwnPackage& earlier : packages) {
      if (first_name_in(earlier.name) == first_name_in(package.name)) {
        entry.location.fail(
            fmt::format("{} and {} would be imported by the same name; keep one", earlier.path(), package.path()));
      }
    }
    packages.push_back(std::move(package));
  }
  return packages;
}

Strings source_folders(Observer& observer, const Manifest& manifest, int major) {
  Strings folders;
  for (const OwnPackage& package : own_packages(observer, manifest, major)) {
    append_unique(folders, package.folder);
  }
  return folders.empty() ? Strings{"."} : folders;
}

Strings files_under(Observer& observer, const fs::path& folder) {
  FolderWalk walk = {.observer = observer, .root = folder};
  walk.enter({}, 0);
  return std::move(walk.files);
}

std::vector<FileMatch> match_files(Observer& observer, const fs::path& root, const std::string& written) {
  const SplitPattern pattern(written);
  if (observer.is_file(root / pattern.whole)) {
    return {{.file = pattern.whole, .rest = fs::path(pattern.whole).filename()}};
  }
  if (!pattern.has_wildcard) {
    return {};
  }
  FolderWalk walk = {.observer = observer,
                     .root = root / pattern.base,
                     .skipped = pattern.base.empty() ? "build" : "",
                     .takes_hidden = matches(".*|*/.*", pattern.below)};
  if (pattern.below.find('/') == std::string::npos && pattern.below != "**") {
    walk.files = observer.list(walk.root);
  } else {
    walk.enter({}, 0);
  }
  std::vector<FileMatch> found;
  for (const auto& rest : walk.files) {
    if ((walk.takes_hidden || !rest.starts_with('.')) && matches_path(pattern.below, rest) &&
        !observer.is_directory(walk.root / rest)) {
      found.push_back({.file = fs::path(pattern.base) / rest, .rest = rest});
    }
  }
  return found;
}

std::vector<FileMatch> match_files_or_folder(Observer& observer, const fs::path& root, const std::string& pattern) {
  return match_files(observer, root, observer.is_directory(root / pattern) ? pattern + "/**" : pattern);
}

std::string nearest_file(Observer& observer, const fs::path& root, const std::string& written) {
  const SplitPattern pattern(written);
  return did_you_mean(pattern.below, observer.list(root / pattern.base));
}

} // namespace orchestrate
