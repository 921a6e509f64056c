#pragma once

#include "manifest/target.hpp"

#include <memory>
#include <optional>

/// The things that a project compiles from its own sources, and what they need of the machine.
namespace orchestrate {

class Observer;
struct Manifest;

enum class SourceKind { c, cxx, cuda, cython };

/// By the file's ending. Nothing for a file that is not compiled.
std::optional<SourceKind> source_kind(const std::string& file);

/// A source is named by its path in the project, or as "{step}/path" if a step generates it.
struct GeneratedSource {
  std::string step;
  std::string path;
};
std::optional<GeneratedSource> as_generated(const std::string& source);

/// One module, library or file of device code, with its patterns resolved against the files that there are.
struct Target {
  std::string name;
  /// For a module, with what the `# distutils:` lines of its Cython files add.
  std::shared_ptr<const TargetSettings> settings;
  Strings sources;
  Strings warnings;

  bool has_source(SourceKind kind) const;
  /// Below `site`. For a module it has no ending: "acme/kernels".
  std::string path() const;
  /// The target's own keys, and those of each group that has the source.
  CompileKeys keys_for(const std::string& source) const;
  /// Whether a group gives the source its architectures.
  bool has_group_architectures(const std::string& source) const;
};

/// How labels name a target. The names of libraries are plain words, as those of top-level modules are.
std::string subject_of(const Target& target);

/// "PyInit_kernels".
std::string init_function_of(const std::string& module_name);
/// The guard takes the init function's place, and calls it under this name.
inline constexpr const char* renamed_init_function = "orchestrate_module_init";

struct TargetSearch {
  /// The real folders, outside the project, in which Cython will find .pxd files.
  Strings packages;
  /// The files of each step that has run. For any other step, its patterns stand in for the sources.
  std::map<std::string, Strings> step_files;
};

/// Each comes after the libraries that it uses.
std::vector<Target> find_targets(Observer& observer, const Manifest& manifest, int major,
                                 const TargetSearch& search = {});

/// Whether any target of any line compiles this file of the project, under any choice of features.
bool is_compiled_source(const Manifest& manifest, const std::string& file);

/// Whether a target other than device code has a source of that kind.
bool has_host_sources(Observer& observer, const Manifest& manifest, int major, SourceKind kind);

bool needs_nvcc(Observer& observer, const Manifest& manifest, int major);

} // namespace orchestrate
