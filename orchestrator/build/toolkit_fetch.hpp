#pragma once

#include "build/options.hpp"
#include "toolchain/install.hpp"

/// What `toolkit install` does: it adds what the project needs to what the user asks for, and fetches both.
/// If the project has a toolkit that lacks only some libraries, it fetches just those.
namespace orchestrate {

/// What the user asks for.
struct ToolkitOrder {
  /// A bare major keeps to the project's pins. A release or a range of releases overrides them.
  std::string version;
  /// Catalogue names, besides the project's libraries.
  Strings libraries;
  /// Even if the project has no .cu source.
  bool with_nvcc = false;
  bool headers_only = false;
  InstallRequest::Installer via = InstallRequest::Installer::conda_if_found;
  /// Where one is named, its cross compiler is fetched too.
  std::optional<Platform> platform;
  /// That compiler's C++ library, even if the project has no C++.
  bool with_cxx = false;
  /// The platform's own Python, to run under an emulator.
  bool with_python = false;
  /// Requirements, for that Python and to build against.
  Strings packages;
};

struct FetchedToolkit {
  /// The per-user folder that received it. The toolkit's own root may lie deeper, or elsewhere if it was completed.
  fs::path folder;
  Toolkit toolkit;
  /// The libraries that completed it. Empty if it was fetched whole.
  Strings added;
};

/// Serves the project around `folder`, if there is one. `python` is the value of --python. There are several results
/// only where the project and its dependencies have different releases to complete.
std::vector<FetchedToolkit> fetch_toolkit(const ToolkitOrder& order, const fs::path& folder, const std::string& python);

/// For a machine that only builds: the cross compiler of the options' platform, and a toolkit unless one serves
/// already.
void fetch_what_is_missing(const BuildOptions& options, int major);

} // namespace orchestrate
