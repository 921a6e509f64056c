#pragma once

#include "manifest/features.hpp"

#include <map>

/// The tables that compile sources: `extension`, `static-library`, `shared-library`, `device-code`, and a `library`
/// that has `sources`. docs/extensions.md and docs/targets.md describe each field under its key.
namespace orchestrate {

struct CythonSettings {
  /// Name to value, as a Python literal.
  std::map<std::string, std::string> directives;
  std::map<std::string, std::string> compile_time;
};

/// What a group can give to some sources alone.
struct CompileKeys {
  Strings include_dirs;
  Strings package_include_dirs;
  Strings defines;
  Strings flags;
  Strings c_flags;
  Strings nvcc_flags;
  Strings architectures;

  /// The lists grow, except that `architectures` is replaced.
  void add(const CompileKeys& more);
};

/// What holds for a target as a whole, even where a group says it.
struct LinkKeys {
  Strings link_flags;
  Strings library_dirs;
  Strings package_library_dirs;
  Strings libraries;
  Strings provided_symbols;
  /// As they were written, for their places.
  std::vector<Node> uses;

  void add(const LinkKeys& more);
};

struct Group {
  Location location;
  /// With none, it is for the whole target.
  Strings sources;
  Condition when;
  /// Whether `when` holds in this build.
  bool is_on = true;
  CompileKeys compile;
  LinkKeys link;
};

/// What a target's `uses` comes down to, directly or through the libraries among them. Each is a list of names.
struct Used {
  Strings frameworks;
  Strings static_libraries;
  Strings shared_libraries;
  /// The steps whose folders are on its include path, and those of them whose sources it compiles.
  Strings steps;
  Strings compiled_steps;
};

struct TargetSettings : CompileKeys, LinkKeys {
  enum class Kind { extension, static_library, shared_library, device_code, bound_library };
  enum class Cudart { automatic, static_, shared, none };

  Kind kind = Kind::extension;
  /// Its table's. An extension's may have a `*`, and then stands for one module for each .pyx.
  std::string name;
  Location location;
  Condition when;
  Strings sources;
  Strings exclude;
  std::vector<Group> groups;

  bool relocatable_device_code = false;
  Cudart cudart = Cudart::automatic;
  bool limited_api = false;
  bool precompile = true;

  // For an extension alone.
  Strings strip_suffix;
  bool stubs = true;
  CythonSettings cython;

  // The rest has no key.
  /// Where a shared library or a file of device code goes, below `site`.
  std::string installed_path;
  /// These two come from the `# distutils:` lines of a module's Cython files.
  Strings undefines;
  Strings run_paths;
  /// See uses.hpp for these two.
  Used used;
  bool keeps_exports = false;

  bool is_module() const { return kind == Kind::extension; }
  bool is_shared_library() const { return kind == Kind::shared_library || kind == Kind::bound_library; }
  /// `libraries`, and the CUDA runtime where `cudart` asks for it as a shared library.
  Strings linked_libraries() const;
};

/// Reads `directives` and `compile-time` over `settings`.
void read_cython_settings(TableReader& reader, CythonSettings& settings);

/// `table` is for one major; see `Node::for_major`. `cython` is what the manifest says for all extensions.
TargetSettings read_target(const Node& table, TargetSettings::Kind kind, const CythonSettings& cython = {});

/// Takes the keys by which a library is built from its table, and leaves the rest.
TargetSettings read_library_target(const Node& table, TableReader& reader);

} // namespace orchestrate
