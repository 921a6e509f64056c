#pragma once

#include "build/build_directory.hpp"
#include "support/os/process.hpp"

/// A finished build, and how to use it.
namespace orchestrate {

struct Manifest;

struct ExecutedAction {
  std::string label;
  /// The module that it was for, or "".
  std::string module;
};

struct Built {
  int major = 0;
  /// The toolkit's root.
  std::string toolkit;
  std::string toolkit_version;
  /// The interpreter's path.
  std::string python;
  std::string key;
  fs::path folder;
  /// These two take in the dependencies' actions.
  std::vector<ExecutedAction> executed;
  size_t cached = 0;
  double seconds = 0;
  Strings warnings;
  /// The folders of the dependencies' builds.
  Strings dependencies;
  /// On `folder` and on `dependencies`, so all of those last as long as any copy of this does.
  std::vector<BuildLease> leases;

  fs::path site() const { return folder / "site"; }
  /// `site` and the dependencies' own, for PYTHONPATH.
  Strings sites() const;
  /// For a build that an earlier process published. False if one of its folders has been removed since.
  bool take_leases();
};

/// What a command in `folder` needs in order to import the build.
os::Variables environment_for(const Built& built, const Manifest& manifest, const fs::path& folder);

/// A command named `python` or `python3` means the given interpreter.
Strings with_interpreter(Strings argv, const std::string& python);

} // namespace orchestrate
