#pragma once

#include "build/build.hpp"

/// Wheels, editables and sdists. The scripts in dist/scripts write the archives and metadata.
namespace orchestrate {

enum class Distribution {
  wheel,
  /// A wheel that holds an importer, which rebuilds the project from its folder.
  editable,
  /// A wheel's .dist-info folder alone.
  metadata,
  sdist,
};

struct DistributionRequest {
  Distribution kind = Distribution::wheel;
  /// The folder to write to.
  fs::path output;
  /// Name the distribution `<name>-cu<major>`.
  bool suffix = false;
  /// For `metadata`: that of an editable, which needs no particular release of a framework.
  bool describes_editable = false;
  /// In place of the manifest's `version.local`.
  std::string local_version;
};

struct MadeDistribution {
  std::string path;
  /// The current line comes first. Empty for the kinds that need no toolkit.
  std::vector<Built> builds;
};

/// Warns of what it leaves out, and of what git does not track. It writes no wheel that `verify_wheel` would fault, and
/// no sdist that lacks a file which the build needs.
MadeDistribution make_distribution(BuildOptions options, const DistributionRequest& request);

/// One line for each thing that is wrong with a wheel.
Strings verify_wheel(const fs::path& wheel, const std::string& python);

} // namespace orchestrate
