// Tells the packaging scripts which other packages a line is built against, and needs when it runs.

#include "dist/line_description.hpp"

#include "rules/framework_use.hpp"
#include "support/error.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

class LineDescriber {
public:
  LineDescriber(Observer& observer, const Python& python, const Manifest& manifest, int major,
                const LineRequest& request)
      : observer_(observer), python_(python), manifest_(manifest), packaging_(manifest.packaging.at(major)),
        major_(major), request_(request) {}

  json describe() {
    std::ranges::transform(packaging_.build_requires, std::back_inserter(build_packages_), &Node::text);
    for (const TargetSettings& target : manifest_.targets.at(major_)) {
      Strings names = frameworks_of(target, major_);
      append(names, frameworks_behind(target.package_library_dirs));
      for (const auto& name : names) {
        add_framework(target, name);
      }
      for (const auto& folder : target.package_library_dirs) {
        add_folder(target, folder, target.libraries);
      }
    }
    json dependencies = json::array();
    for (const Node& requirement : packaging_.dependencies) {
      dependencies.push_back({{"text", requirement.text}, {"place", requirement.location.describe("")}});
    }
    return {{"major", major_},
            {"dependencies", dependencies},
            {"frameworks", frameworks_},
            {"linked_folders", folders_},
            {"build_packages", build_packages_},
            {"local_version", local_version()},
            {"features", manifest_.enabled_features.at(major_)}};
  }

private:
  std::string requirement_on(const TargetSettings& target, const InstalledFramework& framework) const {
    const Framework& description = framework.description;
    if (!description.is_bound_to_release) {
      return description.runs_with;
    }
    if (request_.is_for_editable) {
      return description.name;
    }
    const ReleaseNeed need = release_need(target, framework);
    return need.allows_later ? fmt::format("{}>={}", description.name, need.first.text())
                             : fmt::format("{}=={}.*", description.name, need.first.text());
  }

  void add_framework(const TargetSettings& target, const std::string& name) {
    const std::optional<InstalledFramework> framework = find_framework(observer_, python_, name, major_);
    if (!framework) {
      refuse_missing_framework(target.name, name, major_, python_);
    }
    releases_[name] = framework->release().text();
    const std::string requirement = requirement_on(target, *framework);
    if (requirement.empty()) {
      append_unique(build_packages_, name);
      return;
    }
    frameworks_.push_back({{"name", name},
                           {"version", framework->version},
                           {"requirement", requirement},
                           {"cuda_major", framework->cuda_major}});
    if (const std::string& folder = framework->description.library_dir; !folder.empty()) {
      Strings libraries = framework->libraries;
      append(libraries, framework->python_libraries);
      append(libraries, target.libraries);
      add_folder(target, folder, libraries);
    }
  }

  void add_folder(const TargetSettings& target, const std::string& folder, const Strings& libraries) {
    for (const fs::path site : python_.platform_path()) {
      if (observer_.is_directory(site / folder)) {
        folders_.push_back({{"site", site.string()}, {"path", folder}, {"libraries", libraries}});
        return;
      }
    }
    throw Error("{0} needs {1}, which {2} does not have; install its package, and name that in `build-requires`",
                target.name, folder, python_.executable);
  }

  std::string local_version() const {
    std::string label = replace_all(request_.local_version, "{cuda}", std::to_string(major_));
    if (label.empty()) {
      label = packaging_.version.local;
    }
    for (const auto& [name, release] : releases_) {
      label = replace_all(label, "{" + name + "}", release);
    }
    return label;
  }

  Observer& observer_;
  const Python& python_;
  const Manifest& manifest_;
  const Packaging& packaging_;
  const int major_;
  const LineRequest& request_;
  json frameworks_ = json::array();
  json folders_ = json::array();
  Strings build_packages_;
  /// By the framework's name.
  std::map<std::string, std::string> releases_;
};

} // namespace

json describe_line(Observer& observer, const Python& python, const Manifest& manifest, int major,
                   const LineRequest& request) {
  return LineDescriber(observer, python, manifest, major, request).describe();
}

} // namespace orchestrate
