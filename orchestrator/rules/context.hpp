#pragma once

#include "manifest/manifest.hpp"
#include "rules/project_graph.hpp"
#include "toolchain/toolchain.hpp"

namespace orchestrate::rules {

/// What every rule works with: the request, the tools, the graph so far, and the names under which commands find
/// the project and the toolkit. The folders of a scratch folder are:
///
///     project, python, cuda<n>, dependency<n>, ...    mounts
///     scanned/, generated/, objects/, modules/        the stages of compiled code
///     site/                                           files for the importable tree, under their final names
class Context {
public:
  Context(Observer& observer, Toolchain& toolchain, const GraphRequest& request);

  Observer& observer;
  Toolchain& toolchain;
  const Manifest& manifest;
  const Toolkit& toolkit;
  /// The same, unless the platform is another's.
  const Toolkit& toolkit_with_nvcc;
  const Platform platform;
  const Configuration configuration;
  const Destination destination;
  ProjectGraph result;

  /// What a step's users get.
  struct StepFolder {
    std::string folder;
    /// By their paths, which start with `folder`.
    std::map<std::string, Input> files;
    /// Of a step that has not run, in place of the files.
    std::optional<OutputPath> pending_pack;
  };
  /// By name. `add_steps` fills it in.
  std::map<std::string, StepFolder> steps;
  /// See cross_python.hpp.
  std::map<std::string, Input> cross_python_headers;

  Graph& graph() { return result.graph; }
  int major() const { return toolkit.major; }
  const std::vector<Recipe>& libraries() const { return manifest.libraries.at(major()); }

  /// A path of the manifest's.
  SourcePath in_project(const std::string& path) const { return project_.at(path); }
  /// A target's source, which may be generated.
  Input source_named(const std::string& source) const;
  /// A folder of an installed package. `user` is the target that names it, for the Error if it is missing.
  Mount mount_package_folder(const std::string& folder, const std::string& user);
  const Mount& project() const { return project_; }
  const std::vector<Mount>& toolkit_includes() const { return toolkit_includes_; }

  struct Dependency {
    const Manifest* manifest = nullptr;
    Mount root;
    /// The `site` folder of its build.
    Mount site;
  };
  const std::vector<Dependency>& dependencies() const { return dependencies_; }

  /// A path in the folder of the generated package, below `site/`.
  std::string in_package(const std::string& path) const;
  /// The full name of a module of the generated package, from its path there.
  std::string generated_module(const std::string& path) const;
  /// The file of a module that is written against the limited API, where Python has one.
  std::string stable_module_file(const std::string& stem) const;

  /// Puts a file into the build folder. Two files for one path are a GraphError.
  void publish(const std::string& path, const Input& file);
  LiteralPath publish_text(const std::string& path, std::string text);
  /// Publishes the files that the tool embeds from `folder` under `to`.
  std::vector<LiteralPath> publish_resources(std::string_view folder, const std::string& to);
  bool is_published(const std::string& path) const { return result.published.contains(path); }
  /// What is published so far under the paths that match.
  std::map<std::string, Input> published_matching(const std::string& pattern) const;

private:
  void forbid_other_toolkits();

  const Mount project_;
  std::vector<Mount> toolkit_includes_;
  std::vector<Dependency> dependencies_;
};

/// A single file name for a path, and another for every other path.
std::string flat_name(const std::string& path);

} // namespace orchestrate::rules
