#pragma once

#include "engine/graph.hpp"

namespace orchestrate {

/// The files that a linker named under --trace. Archive members count as their archive.
Strings parse_linker_trace(std::string_view text);

/// The names in a source's `__has_include` tests.
Strings find_include_tests(std::string_view source);

/// What a command turned out to depend on, beyond its declared inputs.
struct Reads {
  Strings files;
  /// Names that it looked for, perhaps in vain.
  Strings tested_names;
};

struct Artifact {
  Digest digest;
  /// Valid while the Store object lives. Empty for a file under a mount.
  fs::path file;
};

/// Finds an output, a literal or a mounted file. The digest is empty if there is none.
using ArtifactFinder = std::function<Artifact(const std::string& path)>;

/// The present state of those dependencies: each file's content, and which other files of the same
/// names exist where the command searches. A new one among those may shadow a file that was read.
Ingredients observe_reads(Observer& observer, const Graph& graph, const Action& action, const Reads& reads,
                          const ArtifactFinder& find);

inline constexpr std::string_view file_label = "file ";
inline constexpr std::string_view rival_label = "same-named file ";

} // namespace orchestrate
