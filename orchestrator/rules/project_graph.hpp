#pragma once

#include "engine/graph.hpp"
#include "toolchain/requests.hpp"

#include <memory>

/// The way into the rules: a manifest in, a graph out. Nothing runs here.
namespace orchestrate {

class Observer;
class Toolchain;
struct TargetSettings;
struct Manifest;
struct Recipe;
struct Toolkit;

/// One line of one project, and how to build it. The toolkit's major says which line.
struct GraphRequest {
  struct Dependency {
    const Manifest* manifest = nullptr;
    /// The `site` folder of its build. Only `project_graph` needs it.
    fs::path site;
  };

  const Manifest& manifest;
  const Toolkit& toolkit;
  /// The projects that it depends on, each after its own dependencies.
  std::vector<Dependency> dependencies;
  Configuration configuration = Configuration::release;
  Destination destination = Destination::this_machine;
  /// The pack of each step that has run; see `step_graph`.
  std::map<std::string, std::string> step_results;
  /// This machine's, where `toolkit` is another platform's and the project needs nvcc. Otherwise null.
  const Toolkit* toolkit_with_nvcc = nullptr;
};

/// How one source is compiled, for compile_commands.json.
struct EditorCommand {
  std::string source;
  Strings arguments;
};

/// A hand-written module, or a library that is built or bundled. What these load is up to the user, so see
/// inspection.hpp.
struct Binary {
  /// The target's name, or a bundled library's path in the project.
  std::string name;
  /// Within the build folder.
  std::string path;
  /// The real folders that its libraries were taken from.
  Strings library_folders;
  /// Null for a bundled library and a generated module.
  std::shared_ptr<const TargetSettings> settings;
  /// A module that only registers itself with a framework needs no init function.
  bool needs_init_function = true;
  /// It was linked by a compiler that has no C++ library yet.
  bool lacks_cxx_library = false;
};

/// Where a build lists what a library with `sources` must export; see `emit::File::needed_symbols`.
inline std::string needed_symbols_file(const std::string& library) { return "generated/" + library + ".symbols"; }

struct ProjectGraph {
  Graph graph;
  /// What the build folder holds, by the path within it.
  std::map<std::string, Input> published;
  /// Each library, target and step, to the files that it comes down to.
  std::map<std::string, std::vector<Input>> targets;
  std::vector<EditorCommand> editor_commands;
  std::vector<Binary> binaries;
  /// Shown for every build of this graph, even one with nothing to do.
  Strings warnings;
  /// Each line of such a file is one more, once it has `start` before it.
  struct WarningFile {
    std::string start;
    OutputPath file;
  };
  std::vector<WarningFile> warning_files;
};

/// What a step makes decides the rest of the graph, so steps run first. This has those that lack a result and whose own
/// steps have one, and publishes each one's pack under its name. Any other graph takes the results as they are. Where
/// one is missing, it has the step, and can be explained or traced but not built.
ProjectGraph step_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request);

/// The whole importable project, published under `site/`, with the sources that it was compiled from.
ProjectGraph project_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request);

/// A stand-in for each library, and the Python module that controls them. It publishes these alone, each under its
/// file's name.
ProjectGraph stand_in_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request);

/// What the scanner writes for each library, published under the library's name.
ProjectGraph scan_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request);

/// Each library's description, published under the library's name. Nothing is compiled.
ProjectGraph description_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request);

/// Each library's part of the API reference, published as `<library>.html` and `<library>.json`; see
/// `emit::File::reference_page` and `reference_names`. Nothing is compiled.
ProjectGraph reference_graph(Observer& observer, Toolchain& toolchain, const GraphRequest& request);

} // namespace orchestrate
