// Follows `depends-on` and `projects` from one manifest to the others.

#include "manifest/monorepo.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// An unpacked sdist has no neighbours, and builds against their installed copies.
bool builds_dependencies(Observer& observer, const Manifest& manifest) {
  return !manifest.depends_on.empty() && !observer.is_file(manifest.root / "PKG-INFO");
}

/// Loads each project once, depth first, so that it lands after its dependencies.
class Collector {
public:
  explicit Collector(Observer& observer) : observer_(observer) {}

  std::vector<Manifest> projects;

  void add_dependencies(const Manifest& manifest) {
    if (!builds_dependencies(observer_, manifest)) {
      return;
    }
    chain_.push_back(manifest.root);
    for (const auto& folder : manifest.depends_on) {
      const Manifest& dependency = add(manifest, folder);
      for (const int major : manifest.majors) {
        if (!contains(dependency.majors, major)) {
          folder.location.fail(
              fmt::format("'{}' has no line for CUDA {}; add it there, or drop it here", folder.text, major));
        }
      }
    }
    chain_.pop_back();
  }

  /// The reference lasts until the next call.
  const Manifest& add(const Manifest& from, const Node& folder) {
    const fs::path root = observer_.real_path(from.root / folder.string());
    if (root.empty() || !observer_.is_file(root / manifest_file_name)) {
      folder.location.fail(fmt::format("'{}' has no {}; name a project's folder, relative to this file", folder.text,
                                       manifest_file_name));
    }
    if (contains(chain_, root.string())) {
      folder.location.fail(fmt::format("projects cannot depend on each other in a circle: {} -> {}",
                                       join(chain_, " -> "), root.string()));
    }
    if (const auto known = std::ranges::find(projects, root, &Manifest::root); known != projects.end()) {
      return *known;
    }
    Manifest manifest = load_manifest(observer_, root, from.platform);
    add_dependencies(manifest);
    return projects.emplace_back(std::move(manifest));
  }

private:
  Observer& observer_;
  /// The roots of the projects whose dependencies are being loaded, to notice a circle.
  Strings chain_;
};

/// Walks as Collector does, so the order is the same whichever project `loaded` was made for.
void pick_dependencies(Observer& observer, const Manifest& manifest, const std::vector<Manifest>& loaded,
                       std::vector<const Manifest*>& picked) {
  if (!builds_dependencies(observer, manifest)) {
    return;
  }
  for (const auto& folder : manifest.depends_on) {
    const fs::path root = observer.real_path(manifest.root / folder.string());
    const auto dependency = std::ranges::find(loaded, root, &Manifest::root);
    if (dependency == loaded.end()) {
      throw std::logic_error("a dependency was not loaded");
    }
    if (!contains(picked, &*dependency)) {
      pick_dependencies(observer, *dependency, loaded, picked);
      picked.push_back(&*dependency);
    }
  }
}

} // namespace

std::vector<Manifest> load_dependencies(Observer& observer, const Manifest& manifest) {
  Collector collector(observer);
  collector.add_dependencies(manifest);
  return std::move(collector.projects);
}

std::vector<const Manifest*> dependencies_among(Observer& observer, const Manifest& manifest,
                                                const std::vector<Manifest>& loaded) {
  std::vector<const Manifest*> picked;
  pick_dependencies(observer, manifest, loaded, picked);
  return picked;
}

std::vector<Manifest> load_with_dependencies(Observer& observer, const fs::path& root, Platform platform) {
  Manifest manifest = load_manifest(observer, root, platform);
  std::vector<Manifest> projects = load_dependencies(observer, manifest);
  projects.push_back(std::move(manifest));
  return projects;
}

std::vector<Manifest> load_for_features(Observer& observer, const fs::path& root, Platform platform,
                                        const FeatureChoice& choice) {
  std::vector<Manifest> projects = load_with_dependencies(observer, root, platform);
  select_features(projects, choice, observer);
  return projects;
}

void select_features(std::vector<Manifest>& projects, const FeatureChoice& choice, Observer& observer) {
  Strings known;
  for (const Manifest& project : projects) {
    for (const Feature& feature : project.features.begin()->second) {
      append_unique(known, feature.name);
    }
  }
  require_known_features(choice, known);
  for (Manifest& project : projects) {
    project.select_features(choice, observer);
  }
}

std::string Monorepo::name_of(const Manifest& project) const { return project.root.lexically_relative(top.root); }

std::vector<int> Monorepo::majors() const {
  std::vector<int> all;
  for (const auto& project : projects) {
    for (const int major : project.majors) {
      if (!contains(all, major)) {
        all.push_back(major);
      }
    }
  }
  return all;
}

Monorepo load_monorepo(Observer& observer, const fs::path& root, Platform platform) {
  Manifest top = load_top_manifest(observer, root, platform);
  Collector collector(observer);
  if (!top.only_lists_projects) {
    collector.add_dependencies(top);
    collector.projects.push_back(top);
  }
  for (const auto& folder : top.projects) {
    collector.add(top, folder);
  }
  return {.top = std::move(top), .projects = std::move(collector.projects)};
}

} // namespace orchestrate
