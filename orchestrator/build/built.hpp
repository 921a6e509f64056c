#pragma once

#include "build/build_directory.hpp"
#include "toolchain/target_python.hpp"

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
  Platform platform = Platform::native();

  fs::path site() const { return folder / "site"; }
  /// `site` and the dependencies' own, for PYTHONPATH.
  Strings sites() const;
  /// For a build that an earlier process published. False if one of its folders has been removed since.
  bool take_leases();
};

/// The Python that can import the build. For another platform's it is an Error if there is none.
Interpreter interpreter_for(const Built& built);

/// A command in `folder`, with what it needs in order to import the build. `python` and `python3` mean the build's.
os::Command command_using(const Built& built, const Manifest& manifest, const fs::path& folder, Strings argv);

/// A command named `python` or `python3` means the given interpreter.
Strings with_interpreter(Strings argv, const Strings& python);

} // namespace orchestrate
