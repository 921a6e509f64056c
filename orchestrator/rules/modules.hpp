#pragma once

#include "manifest/manifest.hpp"

namespace orchestrate {

/// One hand-written module, with its patterns resolved against the project's files.
struct Module {
  std::string name;
  const Extension* settings = nullptr;
  /// Relative to the project.
  Strings sources;

  bool has_source(std::string_view ending) const;
  /// "acme/kernels".
  std::string path() const;
};

std::vector<Module> find_modules(Observer& observer, const Manifest& manifest, int major);

/// Whether an extension of any line compiles this file of the project.
bool is_module_source(const Manifest& manifest, const std::string& file);

bool mentions_pybind11(Observer& observer, const Manifest& manifest, const std::string& source);

bool needs_nvcc(Observer& observer, const Manifest& manifest, int major);

} // namespace orchestrate
