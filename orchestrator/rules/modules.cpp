// Expands the `sources` of each extension into modules.

#include "rules/modules.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "rules/distutils.hpp"
#include "rules/source_tree.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate {
namespace {

struct SourceMatch {
  std::string file;
  /// What follows the pattern's fixed folders.
  fs::path rest;
};

/// The files below `base` that the rest of a pattern names.
std::vector<SourceMatch> match_below(Observer& observer, const Manifest& manifest, const fs::path& base,
                                     const std::string& pattern) {
  Strings candidates;
  if (pattern.find('/') == std::string::npos && pattern != "**") {
    candidates = observer.list(manifest.root / base);
  } else {
    candidates = files_under(observer, manifest.root / base, base.empty() ? "build" : "");
  }
  std::vector<SourceMatch> found;
  for (const auto& rest : candidates) {
    if (!rest.starts_with('.') && matches_path(pattern, rest)) {
      found.push_back({.file = base / rest, .rest = rest});
    }
  }
  return found;
}

std::vector<SourceMatch> expand_source(Observer& observer, const Manifest& manifest, const Extension& extension,
                                       const std::string& written) {
  const std::string pattern = fs::path(written).lexically_normal();
  const size_t wildcard = pattern.find_first_of("*?[");
  const std::string base = pattern.substr(0, pattern.rfind('/', wildcard) + 1);
  const std::string below = pattern.substr(base.size());
  std::vector<SourceMatch> found;
  if (observer.is_file(manifest.root / pattern)) {
    found.push_back({.file = pattern, .rest = fs::path(pattern).filename()});
  } else if (wildcard != std::string::npos) {
    found = match_below(observer, manifest, base, below);
  }
  if (found.empty()) {
    extension.location.fail(fmt::format("no file matches the source '{}'{}", written,
                                        did_you_mean(below, observer.list(manifest.root / base))));
  }
  std::erase_if(found, [&](const SourceMatch& match) { return matches_any_path(extension.exclude, match.file); });
  for (const SourceMatch& match : found) {
    if (!source_kind(match.file)) {
      extension.location.fail(
          fmt::format("{} is no .cu, .cpp, .c or .pyx file; headers need not be listed", match.file));
    }
  }
  return found;
}

/// The module that an extension with `*` in its name makes of one .pyx.
std::string module_name_for(const Extension& extension, fs::path source) {
  std::string stem = source.replace_extension();
  for (const auto& suffix : extension.strip_suffix) {
    if (stem.ends_with(suffix)) {
      stem.resize(stem.size() - suffix.size());
    }
  }
  std::string name = replace_all(extension.name, "*", replace_all(stem, "/", "."));
  if (!is_module_name(name)) {
    extension.location.fail(fmt::format("'{}' is no usable module name; rename or exclude its source", name));
  }
  return name;
}

class ModuleFinder {
public:
  ModuleFinder(Observer& observer, const Manifest& manifest) : observer_(observer), manifest_(manifest) {}

  std::vector<Module> modules;

  void add_named(const Extension& extension) {
    Module module = {.name = extension.name, .settings = std::make_shared<Extension>(extension)};
    size_t cython_sources = 0;
    for (const SourceMatch& match : sources_of(extension)) {
      if (!contains(module.sources, match.file)) {
        module.sources.push_back(match.file);
        cython_sources += source_kind(match.file) == SourceKind::cython ? 1 : 0;
      }
      taken_sources_.insert(match.file);
    }
    if (cython_sources > 1) {
      extension.location.fail("a module has at most one .pyx; for one module each, end the name in \".*\"");
    }
    add(std::move(module));
  }

  /// One module for each .pyx that no other has taken. All of them get the extension's other sources.
  void add_pattern(const Extension& extension) {
    std::vector<Module> made;
    Strings shared;
    const auto settings = std::make_shared<const Extension>(extension);
    for (const SourceMatch& match : sources_of(extension)) {
      if (source_kind(match.file) != SourceKind::cython) {
        append_unique(shared, match.file);
      } else if (taken_sources_.insert(match.file).second) {
        made.push_back({.name = module_name_for(extension, match.rest), .settings = settings, .sources = {match.file}});
      }
    }
    for (Module& module : made) {
      append(module.sources, shared);
      add(std::move(module));
    }
  }

private:
  std::vector<SourceMatch> sources_of(const Extension& extension) {
    std::vector<SourceMatch> all;
    for (const auto& written : extension.sources) {
      for (SourceMatch& match : expand_source(observer_, manifest_, extension, written)) {
        all.push_back(std::move(match));
      }
    }
    return all;
  }

  void add(Module module) {
    const Location& location = module.settings->location;
    if (module.sources.empty()) {
      location.fail("it has no sources");
    }
    if (!names_.insert(module.name).second) {
      location.fail(fmt::format("two sources would both be the module {}; exclude one", module.name));
    }
    modules.push_back(std::move(module));
  }

  Observer& observer_;
  const Manifest& manifest_;
  std::set<std::string> names_;
  std::set<std::string> taken_sources_;
};

bool compiles_file(const Extension& extension, const std::string& file) {
  for (const fs::path written : extension.sources) {
    const std::string pattern = written.lexically_normal();
    if (pattern == file || matches_path(pattern, file)) {
      return !matches_any_path(extension.exclude, file);
    }
  }
  return false;
}

} // namespace

std::optional<SourceKind> source_kind(const std::string& file) {
  if (file.ends_with(".c")) {
    return SourceKind::c;
  }
  if (file.ends_with(".cpp") || file.ends_with(".cc") || file.ends_with(".cxx")) {
    return SourceKind::cxx;
  }
  if (file.ends_with(".cu")) {
    return SourceKind::cuda;
  }
  if (file.ends_with(".pyx")) {
    return SourceKind::cython;
  }
  return std::nullopt;
}

bool Module::has_source(SourceKind kind) const {
  return std::any_of(sources.begin(), sources.end(),
                     [&](const std::string& file) { return source_kind(file) == kind; });
}

std::string Module::path() const { return replace_all(name, ".", "/"); }

std::string init_function_of(const std::string& module_name) {
  return "PyInit_" + module_name.substr(module_name.rfind('.') + 1);
}

std::vector<Module> find_modules(Observer& observer, const Manifest& manifest, int major, const Strings& packages) {
  ModuleFinder finder(observer, manifest);
  // These go first, since an extension with a name of its own takes its .pyx out of any pattern.
  for (const Extension& extension : manifest.extensions.at(major)) {
    if (!has_wildcard(extension.name)) {
      finder.add_named(extension);
    }
  }
  for (const Extension& extension : manifest.extensions.at(major)) {
    if (has_wildcard(extension.name)) {
      finder.add_pattern(extension);
    }
  }
  for (Module& module : finder.modules) {
    apply_distutils_lines(observer, manifest, packages, module);
  }
  return std::move(finder.modules);
}

bool is_module_source(const Manifest& manifest, const std::string& file) {
  for (const auto& [major, extensions] : manifest.extensions) {
    for (const Extension& extension : extensions) {
      if (compiles_file(extension, file)) {
        return true;
      }
    }
  }
  return false;
}

bool needs_nvcc(Observer& observer, const Manifest& manifest, int major) {
  const std::vector<Module> modules = find_modules(observer, manifest, major);
  return std::any_of(modules.begin(), modules.end(),
                     [](const Module& module) { return module.has_source(SourceKind::cuda); });
}

} // namespace orchestrate
