#pragma once

#include "manifest/platform.hpp"
#include "support/os/files.hpp"
#include "support/text.hpp"

/// What a CUDA toolkit on disk consists of, in each of the ways that it is installed.
namespace orchestrate {

class Observer;

struct Toolkit {
  enum class Layout { system, conda, wheels };

  fs::path root;
  Layout layout = Layout::system;
  /// What its folders were searched for; see `platform_shown_by`.
  Platform platform = Platform::native();
  /// How it was found, for people, such as "CUDA_HOME".
  std::string origin;
  int major = 0;
  int minor = 0;
  Strings include_dirs;
  /// Never a folder of link-only libraries.
  Strings library_dirs;
  /// Empty when there is none; bindings do not need it.
  std::string nvcc;
  /// The places outside `root` that gave it libraries which it lacks.
  Strings completed_from;

  /// Below a library folder, NVIDIA keeps libraries that serve for linking alone, and must never be loaded.
  static constexpr const char* link_only_folder = "stubs";
  /// Below a root that a package manager filled, `toolkit install` keeps here the headers that it took out of wheels.
  static constexpr const char* wheel_headers_folder = "wheel-headers";

  std::string version() const;
  /// "system", "conda" or "wheels".
  const char* layout_name() const;
  /// Those of `headers` that no include folder holds.
  Strings lacking(Observer& observer, const Strings& headers) const;
  /// Adds the folders of headers and libraries below `top`, after those that it has.
  void add_tree(Observer& observer, const fs::path& top);
};

/// 1000 * major + 10 * minor, as the headers in a folder state it, or 0.
int cuda_version_in(Observer& observer, const fs::path& include_dir);

/// The CUDA major that the headers in a folder belong to, or 0.
int cuda_major_in(Observer& observer, const fs::path& include_dir);

/// What the toolkit's CUDA runtime was built for. Nothing if it has only headers, with no record of their wheel.
std::optional<Platform> platform_shown_by(Observer& observer, const Toolkit& toolkit);

/// The folders below the top of a toolkit or a wheel that may hold its DLLs.
Strings dll_folders(Platform platform);

/// Where NVIDIA's wheels put the library of that link name, relative to site-packages, unless its recipe has a
/// `wheel-folder`.
fs::path usual_wheel_folder(const std::string& link_name, int major);

/// The toolkits under one root: none, one, or, in a site-packages folder, one per major.
std::vector<Toolkit> inspect_toolkit_root(Observer& observer, const fs::path& root,
                                          Platform platform = Platform::native());

} // namespace orchestrate
