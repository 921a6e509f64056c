#pragma once

#include "support/text.hpp"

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
  const Extension* settings = nullptr;
  /// Relative to the project.
  Strings sources;

  bool has_source(SourceKind kind) const;
  /// "acme/kernels".
  std::string path() const;
};

std::vector<Module> find_modules(Observer& observer, const Manifest& manifest, int major);

/// Whether an extension of any line compiles this file of the project.
bool is_module_source(const Manifest& manifest, const std::string& file);

bool mentions_pybind11(Observer& observer, const Manifest& manifest, const std::string& source);
/// Whether any of its sources does.
bool uses_pybind11(Observer& observer, const Manifest& manifest, const Module& module);

bool needs_nvcc(Observer& observer, const Manifest& manifest, int major);

} // namespace orchestrate
