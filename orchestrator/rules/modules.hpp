#pragma once

#include "support/text.hpp"

#include <memory>
#include <optional>

/// The hand-written modules of a project, and what they need of the machine.
namespace orchestrate {

class Observer;
struct Extension;
struct Manifest;

enum class SourceKind { c, cxx, cuda, cython };

/// By the file's ending. Nothing for a file that is not compiled.
std::optional<SourceKind> source_kind(const std::string& file);

/// One hand-written module, with its patterns resolved against the project's files.
struct Module {
  std::string name;
  /// Its extension's table, with what the `# distutils:` lines of its Cython files add.
  std::shared_ptr<const Extension> settings;
  /// Relative to the project.
  Strings sources;
  Strings warnings;

  bool has_source(SourceKind kind) const;
  /// "acme/kernels".
  std::string path() const;
};

/// "PyInit_kernels".
std::string init_function_of(const std::string& module_name);
/// The guard takes the init function's place, and calls it under this name.
inline constexpr const char* renamed_init_function = "orchestrate_module_init";

/// `packages` are the real folders, outside the project, in which Cython will find .pxd files.
std::vector<Module> find_modules(Observer& observer, const Manifest& manifest, int major, const Strings& packages = {});

/// Whether an extension of any line compiles this file of the project.
bool is_module_source(const Manifest& manifest, const std::string& file);

bool needs_nvcc(Observer& observer, const Manifest& manifest, int major);

} // namespace orchestrate
