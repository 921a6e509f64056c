#pragma once

#include "manifest/document.hpp"

#include <map>
#include <optional>

/// The tables `extension` and `cython`.
namespace orchestrate {

struct CythonSettings {
  /// Name to value, as a Python literal.
  std::map<std::string, std::string> directives;
  std::map<std::string, std::string> compile_time;
};

/// A hand-written module, or with `*` in its name one for each .pyx. docs/extensions.md describes
/// each field under its key.
struct Extension {
  enum class Cudart { automatic, static_, shared, none };

  std::string name;
  Location location;
  Strings sources;
  Strings exclude;
  Strings strip_suffix;

  Strings include_dirs;
  Strings package_include_dirs;
  Strings defines;
  Strings flags;
  Strings c_flags;
  Strings link_flags;
  Strings library_dirs;
  Strings libraries;
  Strings provided_symbols;
  bool limited_api = false;
  bool precompile = true;
  bool stubs = true;

  Strings architectures;
  Strings nvcc_flags;
  bool relocatable_device_code = false;
  Cudart cudart = Cudart::automatic;

  CythonSettings cython;

  /// These have no key. They come from the `# distutils:` lines of a module's Cython files.
  Strings undefines;
  Strings run_paths;

  /// `libraries`, and the CUDA runtime where `cudart` asks for it as a shared library.
  Strings shared_libraries() const;
};

/// Reads `directives` and `compile-time` over `settings`.
void read_cython_settings(TableReader& reader, CythonSettings& settings);

/// `table` is for one major; see `Node::for_major`.
Extension read_extension(const Node& table, const CythonSettings& shared);

} // namespace orchestrate
