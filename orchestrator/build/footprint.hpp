#pragma once

#include "manifest/manifest.hpp"

#include <set>

/// What each target of a project depends on, found with no tools: for `plan`, and for sdists and editables.
namespace orchestrate {

/// All that decides a target's keys, as far as the repository holds it. Paths are relative to its top.
struct Footprint {
  /// What may be read.
  std::set<std::string> files;
  /// What would change a key by appearing or going.
  std::set<std::string> probed;
  /// Where headers are searched for.
  std::set<std::string> folders;
  /// Those of them that sources which a step will generate may include anything from.
  std::set<std::string> folders_of_unseen_sources;
  /// A source whose includes cannot be followed, or "".
  std::string opaque_source;
  /// A digest for each of its actions, of all but the files.
  std::set<Digest> settings;

  void add(const Footprint& other);
};

/// The target that stands for the whole importable project.
inline constexpr const char* package_target = "(package)";

/// Outlines a build with no toolkit or compiler, and follows its graph from each target to the files.
std::map<std::string, Footprint> trace_footprints(const fs::path& top, const Manifest& project, int major);
/// The sum of those of each platform that the project is for.
std::map<std::string, Footprint> trace_on_all_platforms(const fs::path& top, const Manifest& project, int major);

} // namespace orchestrate
