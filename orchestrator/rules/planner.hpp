#pragma once

#include "engine/graph.hpp"
#include "manifest/manifest.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/python.hpp"
#include "toolchain/toolkit.hpp"

namespace orchestrate {

/// The tools that do not depend on the CUDA major.
struct Host {
  Python python;
  Compiler cxx;
  std::string scanner;
  Ingredients scanner_identity;
  Ingredients generator_identity;
  /// No tool was looked for, and none will be. A graph then shows what depends on what, and cannot run.
  bool is_outline = false;
};

Host probe_host(Observer& observer, const std::string& python);

/// What the parts of one major's plan share: the graph so far, and how commands are spelled.
class Planner {
public:
  Planner(Observer& world, const Manifest& project, const Host& tools, const Toolkit& cuda, bool debug,
          bool relocatable);

  Observer& observer;
  const Manifest& manifest;
  const Host& host;
  const Toolkit& toolkit;
  const bool debug;
  const bool relocatable;
  Graph graph;

  const std::vector<Recipe>& libraries() const { return manifest.libraries.at(toolkit.major); }

  /// A manifest's path, as actions see it.
  static std::string in_project(const std::string& path) { return under_mount(project_mount, path); }
  static std::string under_mount(const std::string& mount, const std::string& path);
  /// A path in the folder of the generated package.
  std::string in_package(const std::string& path) const;

  /// Adds the embedded files under `folder` as literals under `to`, and returns their paths.
  Strings add_resources(std::string_view folder, const std::string& to);
  void publish_text(const std::string& path, std::string text);

  /// The part of `graph.published` whose paths match.
  std::map<std::string, std::string> published_matching(const std::string& pattern) const;

  /// The toolkit's file for `-l<name>`, as actions see it, or "". Wheels lack the unversioned names
  /// that a linker would look for.
  std::string find_toolkit_library(const std::string& name);

  /// The toolkit's include folders, as actions see them.
  const Strings& toolkit_includes() const { return toolkit_includes_; }

  /// A project that this one depends on.
  struct Dependency {
    const Manifest* manifest;
    std::string mount;
    /// The mount of its build's `site`, once that is built.
    std::string site = {};
  };
  std::vector<Dependency> dependencies;
  void add_dependency(const Manifest& other);
  void use_dependency_build(size_t index, const fs::path& site);

  struct Compile {
    std::string label;
    std::string source;
    std::string object;
    /// Generated headers that it may read.
    Strings inputs;
    /// These go before the user's own flags, which can thus override them.
    Strings flags;
    int cost = 1;
    /// See Action::offered.
    std::map<std::string, std::string> offered = {};
  };
  /// Compilers record $PWD, if it is true, as their working folder; this name is true everywhere.
  static constexpr const char* stable_working_folder = "/proc/self/cwd";

  /// A host compiler's flags: `flags`, then the configuration's, then the user's.
  Strings compile_flags(const Compiler& compiler, const Strings& flags) const;
  /// Returns the object.
  std::string add_compile(const Compiler& compiler, const Compile& compile);

  /// Links a shared object. Unless `exports_all`, only a module's init function is visible.
  void add_link(const std::string& label, const std::string& output, const Strings& objects, const Strings& flags = {},
                bool exports_all = false);

  /// The file name of a module written against the limited API.
  std::string stable_module_file(const std::string& name) const;

private:
  void forbid_other_toolkits();

  Strings toolkit_includes_;
};

/// The folders named by -I, -iquote, -isystem and -L among `flags`.
Strings folders_searched(const Strings& flags);

} // namespace orchestrate
