#pragma once

#include "manifest/document.hpp"

#include <optional>

/// The keys that say what a package holds, and what its metadata gains. docs/packaging.md describes each.
namespace orchestrate {

/// The `files` table. The entries are as they were written, for their places.
struct FileSettings {
  /// Nothing where the key is absent, and the packages are found by their names.
  std::optional<std::vector<Node>> packages;
  Strings exclude;
  std::vector<Node> include;
};

/// The `version` table.
struct VersionSettings {
  Location location;
  std::string file;
  std::string pattern;
  std::string local;
};

/// For one line.
struct Packaging {
  FileSettings files;
  VersionSettings version;
  std::vector<Node> dependencies;
  std::vector<Node> build_requires;
};

/// Takes these keys from [tool.orchestrate], as one table that `read_packaging` can read for each line.
Node take_packaging_keys(TableReader& reader);
Packaging read_packaging(const Node& keys, int major);

} // namespace orchestrate
