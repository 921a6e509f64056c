#pragma once

#include "engine/ingredient.hpp"
#include "engine/observer.hpp"

#include <functional>

namespace orchestrate {

/// Path to content.
using Files = std::map<std::string, std::string>;

/// One step of a build. Its paths are relative to a scratch folder, and are of three kinds: the
/// outputs of other actions, the graph's literals, and files under a mount. Nothing in an action
/// says where the checkout is, so its key does not either.
struct Action {
  /// How a command reports the files that it turned out to read.
  enum class Reports { nothing, depfile, linker_trace };
  static constexpr const char* depfile = "reads.d";

  /// Unique within a graph.
  std::string label;
  /// What decides the outputs, besides the inputs and the arguments. This must identify the
  /// program, whose own path is left out of the key.
  Ingredients ingredients;
  Strings inputs;
  Strings outputs;

  /// Either a command, or a function from inputs to outputs that is told how many threads it may use.
  Strings argv = {};
  std::function<Files(const Files&, unsigned)> function = {};
  os::Variables environment = {};

  /// Files that the command finds in its folder, each with the path that it comes from. Unlike an
  /// input, one counts only if the command reads it.
  std::map<std::string, std::string> offered = {};
  Reports reports = Reports::nothing;
  /// Where the command looks for files by name, so that a newly shadowing file is noticed.
  Strings search_dirs = {};
  /// The file that a compile command compiles. Only such commands go through a launcher.
  std::string source = {};
  /// Whether a failure shows the command. It is noise where the user cannot run it.
  bool shows_command = true;
  /// A rough running time. The longest chains start first.
  int cost = 1;

  /// A command that can use several threads is told how many, in an argument outside its key.
  std::string threads_flag = {};
  unsigned most_threads = 1;
  /// Stated for commands that need more than a host compiler does.
  unsigned memory_per_thread_mib = 0;

  /// The inputs, and the sources of what is offered.
  Strings prerequisites() const;
};

struct Graph {
  /// Keyed into every action.
  Ingredients ingredients;
  /// The name of a link in the scratch folder, to the real folder.
  std::map<std::string, std::string> mounts;
  Files literals;
  /// An action comes after those whose outputs it reads.
  std::vector<Action> actions;
  /// Real folders from which no action may read, each with the reason.
  std::map<std::string, std::string> forbidden;
  Strings launcher;
  /// Shown for every build of this graph, even one with nothing to do.
  Strings warnings;

  /// What the build folder holds: a path within it, to a path of any of the three kinds.
  std::map<std::string, std::string> published;
  /// Each library and hand-written module, to the paths that it comes down to.
  std::map<std::string, Strings> targets;

  /// Where a path under a mount really is. Any other path is returned as it is.
  std::string real_path(const std::string& path) const;
  /// Replaces every path under a mount in a command's output, or in one of its arguments.
  std::string with_real_paths(const std::string& text) const;
};

} // namespace orchestrate
