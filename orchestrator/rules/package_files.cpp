// Chooses the project's own files for `site/`.

#include "rules/package_files.hpp"

#include "rules/source_tree.hpp"

#include <set>

namespace orchestrate::rules {
namespace {

class PackageFiles {
public:
  PackageFiles(Context& context, const std::vector<Target>& targets)
      : context_(context), observer_(context.observer), manifest_(context.manifest),
        settings_(manifest_.packaging.at(context.major()).files),
        packages_(own_packages(observer_, manifest_, context.major())) {
    for (const Target& target : targets) {
      sources_.insert(target.sources.begin(), target.sources.end());
    }
    // Those of every line, since another major's library has no place in this build.
    for (const auto& [major, tables] : manifest_.written) {
      for (const Recipe& recipe : tables.libraries) {
        if (!recipe.bundle.empty()) {
          bundles_.insert(observer_.real_path(manifest_.root / recipe.bundle));
        }
      }
    }
  }

  std::map<std::string, Input> choose() {
    for (const OwnPackage& package : packages_) {
      if (package.name.ends_with(".py")) {
        add_unless_left_out(package.name, package.path());
        continue;
      }
      const std::string folder = package.path() + "/";
      for (const auto& file : files_under(observer_, manifest_.root / package.folder / package.name)) {
        add_unless_left_out(package.name + "/" + file, folder + file);
      }
    }
    for (const Node& pattern : settings_.include) {
      include(pattern);
    }
    return std::move(files_);
  }

private:
  /// `installed` is its path below `site`.
  void add(const std::string& installed, const std::string& path) {
    files_.emplace_hint(files_.end(), "site/" + installed, context_.in_project(path));
  }

  /// Under any of its names, as with the usual links to a versioned library.
  bool is_bundled(const std::string& path) const {
    return !bundles_.empty() && matches("*.so|*.so.*", path) &&
           bundles_.contains(observer_.real_path(manifest_.root / path));
  }

  bool is_excluded(const std::string& path) const {
    return std::ranges::any_of(settings_.exclude, [&](const std::string& pattern) {
      return matches_path(pattern, path) || matches_path(pattern + "/**", path);
    });
  }

  void add_unless_left_out(const std::string& installed, const std::string& path) {
    const bool is_compiled =
        source_kind(path) == SourceKind::cython || sources_.contains(path) || is_compiled_source(manifest_, path);
    if (!is_compiled && !is_excluded(path) && !is_bundled(path)) {
      add(installed, path);
    }
  }

  void include(const Node& pattern) {
    const std::vector<FileMatch> matched = match_files_or_folder(observer_, manifest_.root, pattern.text);
    if (matched.empty()) {
      pattern.location.fail(
          fmt::format("no file matches '{}'{}", pattern.text, nearest_file(observer_, manifest_.root, pattern.text)));
    }
    bool has_place = false;
    for (const FileMatch& match : matched) {
      const auto package = std::ranges::find_if(packages_, [&](const OwnPackage& each) {
        return match.file == each.path() || match.file.starts_with(each.path() + "/");
      });
      if (package != packages_.end()) {
        add(package->name + match.file.substr(package->path().size()), match.file);
        has_place = true;
      }
    }
    if (!has_place) {
      pattern.location.fail(
          fmt::format("{} lies in none of the project's packages, so it has no place to be installed; "
                      "move it into one, or put a link to it there",
                      matched.front().file));
    }
  }

  Context& context_;
  Observer& observer_;
  const Manifest& manifest_;
  const FileSettings& settings_;
  const std::vector<OwnPackage> packages_;
  std::set<std::string> sources_;
  /// Real paths.
  std::set<std::string> bundles_;
  std::map<std::string, Input> files_;
};

} // namespace

std::map<std::string, Input> own_package_files(Context& context, const std::vector<Target>& targets) {
  return PackageFiles(context, targets).choose();
}

} // namespace orchestrate::rules
