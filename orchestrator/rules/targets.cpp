// Expands the `sources` of each target, and an extension with `*` in its name into modules.

#include "rules/targets.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "rules/distutils.hpp"
#include "rules/source_tree.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate {
namespace {

bool names_source(const Strings& patterns, const std::string& source) {
  return std::ranges::any_of(patterns, [&](const std::string& written) {
    // Each file of a package is asked about, and nearly all have another ending.
    const std::string_view ending = std::string_view(written).substr(written.find_last_of("*?]/") + 1);
    if (!source.ends_with(ending) && written.find('|') == std::string::npos) {
      return false;
    }
    const std::string pattern = fs::path(written).lexically_normal();
    return pattern == source || matches_path(pattern, source);
  });
}

/// A group that is off keeps its sources from a wider pattern of the target's. One that the target lists in the same
/// words, or by its path, stays.
bool is_switched_off(const TargetSettings& target, const std::string& source) {
  bool is_claimed = false;
  for (const Group& group : target.groups) {
    if (!names_source(group.sources, source)) {
      continue;
    }
    const auto is_listed_alike = [&](const fs::path& entry) {
      return entry.lexically_normal() == source || (contains(group.sources, entry) && names_source({entry}, source));
    };
    if (group.is_on || std::ranges::any_of(target.sources, is_listed_alike)) {
      return false;
    }
    is_claimed = true;
  }
  return is_claimed;
}

/// The module that an extension with `*` in its name makes of one .pyx.
std::string module_name_for(const TargetSettings& extension, fs::path source) {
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

class SourceFinder {
public:
  SourceFinder(Observer& observer, const Manifest& manifest, int major, const TargetSearch& search,
               const TargetSettings& target)
      : observer_(observer), manifest_(manifest), major_(major), search_(search), target_(target) {}

  std::vector<FileMatch> find() {
    add_patterns(target_.sources, target_.location);
    for (const Group& group : target_.groups) {
      if (group.is_on) {
        add_patterns(group.sources, group.location);
      }
    }
    for (const auto& step : target_.used.compiled_steps) {
      for (const auto& source : sources_of_step(step)) {
        add({.file = source, .rest = as_generated(source)->path}, target_.location);
      }
    }
    return std::move(found_);
  }

private:
  void add(FileMatch match, const Location& location) {
    if (matches_any_path(target_.exclude, match.file) || is_switched_off(target_, match.file) ||
        !seen_.insert(match.file).second) {
      return;
    }
    const std::optional<SourceKind> kind = source_kind(match.file);
    if (!kind) {
      location.fail(fmt::format("{} is no .cu, .cpp, .c or .pyx file; headers need not be listed", match.file));
    }
    if (kind == SourceKind::cython && !target_.is_module()) {
      location.fail(fmt::format("{} makes a Python module; give it a table in `extension`", match.file));
    }
    if (kind != SourceKind::cuda && target_.kind == TargetSettings::Kind::device_code) {
      location.fail(fmt::format("device code is made of .cu files, and {} is none; exclude it", match.file));
    }
    if (kind == SourceKind::cuda && target_.kind != TargetSettings::Kind::device_code &&
        manifest_.platform.is_windows()) {
      location.fail(
          fmt::format("{} cannot be built for Windows from here, since nvcc needs MSVC for host code. Put its "
                      "kernels in a `device-code` table and launch them through the driver's bindings, or keep "
                      "this table to Linux with `platforms = [\"linux\"]`",
                      match.file));
    }
    found_.push_back(std::move(match));
  }

  void add_patterns(const Strings& patterns, const Location& location) {
    for (const auto& pattern : patterns) {
      if (const auto generated = as_generated(pattern)) {
        add_generated(pattern, generated->step, location);
        continue;
      }
      std::vector<FileMatch> matched = match_files(observer_, manifest_.root, pattern);
      if (matched.empty()) {
        location.fail(fmt::format("no file matches the source '{}'{}", pattern,
                                  nearest_file(observer_, manifest_.root, pattern)));
      }
      for (FileMatch& match : matched) {
        add(std::move(match), location);
      }
    }
  }

  void add_generated(const std::string& pattern, const std::string& step, const Location& location) {
    if (!contains(target_.used.steps, step)) {
      const auto is_named = [&](const Step& each) { return each.name == step; };
      const bool is_off = std::ranges::any_of(manifest_.written.at(major_).steps, is_named) &&
                          std::ranges::none_of(manifest_.steps.at(major_), is_named);
      if (is_off) {
        return;
      }
      location.fail(fmt::format("'{}' is among the files of a step '{}', which `uses` does not have; add it there",
                                pattern, step));
    }
    Strings sources = sources_of_step(step);
    if (!search_.step_files.contains(step)) {
      sources = {source_kind(pattern) ? pattern : pattern + ".cpp"};
    } else if (std::erase_if(sources, [&](const auto& source) { return !names_source({pattern}, source); });
               sources.empty()) {
      location.fail(
          fmt::format("the step {} has made no source that matches '{}'; correct the pattern", step, pattern));
    }
    for (const auto& source : sources) {
      add({.file = source, .rest = as_generated(source)->path}, location);
    }
  }

  Strings sources_of_step(const std::string& name) const {
    const Step& step = *std::ranges::find(manifest_.steps.at(major_), name, &Step::name);
    const auto made = search_.step_files.find(name);
    const bool has_run = made != search_.step_files.end();
    Strings sources;
    for (const auto& file : has_run ? made->second : step.outputs) {
      if (source_kind(file)) {
        sources.push_back(step.word() + "/" + file);
      } else if (!has_run && file.ends_with('*')) {
        // It may stand for sources of any kind. This kind asks for no tool that the project might not need.
        const bool is_device_code = target_.kind == TargetSettings::Kind::device_code;
        sources.push_back(step.word() + "/" + file + (is_device_code ? ".cu" : ".cpp"));
      }
    }
    return sources;
  }

  Observer& observer_;
  const Manifest& manifest_;
  const int major_;
  const TargetSearch& search_;
  const TargetSettings& target_;
  std::set<std::string> seen_;
  std::vector<FileMatch> found_;
};

class TargetList {
public:
  std::vector<Target> targets;

  void add_named(const TargetSettings& settings, const std::vector<FileMatch>& sources) {
    Target target = {.name = settings.name, .settings = std::make_shared<TargetSettings>(settings)};
    for (const FileMatch& match : sources) {
      target.sources.push_back(match.file);
      taken_sources_.insert(match.file);
    }
    if (std::ranges::count(target.sources, SourceKind::cython, source_kind) > 1) {
      settings.location.fail("a module has at most one .pyx; for one module each, end the name in \".*\"");
    }
    add(std::move(target));
  }

  /// One module for each .pyx that no other has taken. All of them get the extension's other sources.
  void add_pattern(const TargetSettings& extension, const std::vector<FileMatch>& sources) {
    std::vector<Target> made;
    Strings shared;
    const auto settings = std::make_shared<const TargetSettings>(extension);
    for (const FileMatch& match : sources) {
      if (source_kind(match.file) != SourceKind::cython) {
        shared.push_back(match.file);
      } else if (as_generated(match.file)) {
        extension.location.fail("a module whose .pyx a step generates needs a table of its own, with no * in its name");
      } else if (taken_sources_.insert(match.file).second) {
        made.push_back({.name = module_name_for(extension, match.rest), .settings = settings, .sources = {match.file}});
      }
    }
    for (Target& module : made) {
      append(module.sources, shared);
      add(std::move(module));
    }
  }

private:
  void add(Target target) {
    const TargetSettings& settings = *target.settings;
    // Features may leave a static library empty, and it then adds nothing to its users.
    const bool may_be_empty = settings.kind == TargetSettings::Kind::static_library && !settings.groups.empty();
    if (target.sources.empty() && settings.used.static_libraries.empty() && !may_be_empty) {
      settings.location.fail("it has no sources");
    }
    if (settings.is_module() && !module_names_.insert(target.name).second) {
      settings.location.fail(fmt::format("two sources would both be the module {}; exclude one", target.name));
    }
    targets.push_back(std::move(target));
  }

  std::set<std::string> module_names_;
  std::set<std::string> taken_sources_;
};

bool compiles_file(const TargetSettings& target, const std::string& file) {
  const auto has_file = [&](const Group& group) { return names_source(group.sources, file); };
  return (names_source(target.sources, file) || std::ranges::any_of(target.groups, has_file)) &&
         !matches_any_path(target.exclude, file);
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

bool Target::has_source(SourceKind kind) const {
  return std::any_of(sources.begin(), sources.end(),
                     [&](const std::string& file) { return source_kind(file) == kind; });
}

std::optional<GeneratedSource> as_generated(const std::string& source) {
  const size_t end = source.find("}/");
  if (!source.starts_with('{') || end == std::string::npos) {
    return std::nullopt;
  }
  return GeneratedSource{.step = source.substr(1, end - 1), .path = source.substr(end + 2)};
}

std::string Target::path() const {
  return settings->is_module() ? replace_all(name, ".", "/") : settings->installed_path;
}

CompileKeys Target::keys_for(const std::string& source) const {
  CompileKeys keys;
  keys.add(*settings);
  for (const Group& group : settings->groups) {
    if (group.is_on && names_source(group.sources, source)) {
      keys.add(group.compile);
    }
  }
  return keys;
}

bool Target::has_group_architectures(const std::string& source) const {
  return std::ranges::any_of(settings->groups, [&](const Group& group) {
    return group.is_on && !group.compile.architectures.empty() && names_source(group.sources, source);
  });
}

std::string subject_of(const Target& target) {
  switch (target.settings->kind) {
  case TargetSettings::Kind::static_library: return "static-library " + target.name;
  case TargetSettings::Kind::bound_library: return "library " + target.name;
  default: return target.name;
  }
}

std::string init_function_of(const std::string& module_name) {
  return "PyInit_" + module_name.substr(module_name.rfind('.') + 1);
}

std::vector<Target> find_targets(Observer& observer, const Manifest& manifest, int major, const TargetSearch& search) {
  const auto is_pattern = [](const TargetSettings& settings) {
    return settings.is_module() && has_wildcard(settings.name);
  };
  TargetList list;
  // These go first, since an extension with a name of its own takes its .pyx out of any pattern.
  for (const TargetSettings& settings : manifest.targets.at(major)) {
    if (!is_pattern(settings)) {
      list.add_named(settings, SourceFinder(observer, manifest, major, search, settings).find());
    }
  }
  for (const TargetSettings& settings : manifest.targets.at(major)) {
    if (is_pattern(settings)) {
      list.add_pattern(settings, SourceFinder(observer, manifest, major, search, settings).find());
    }
  }
  for (Target& target : list.targets) {
    apply_distutils_lines(observer, manifest, major, search.packages, target);
  }
  return std::move(list.targets);
}

bool is_compiled_source(const Manifest& manifest, const std::string& file) {
  for (const auto& [major, tables] : manifest.written) {
    for (const TargetSettings& target : tables.targets) {
      if (compiles_file(target, file)) {
        return true;
      }
    }
  }
  return false;
}

bool has_host_sources(Observer& observer, const Manifest& manifest, int major, SourceKind kind) {
  return std::ranges::any_of(find_targets(observer, manifest, major), [&](const Target& target) {
    return target.settings->kind != TargetSettings::Kind::device_code && target.has_source(kind);
  });
}

bool needs_nvcc(Observer& observer, const Manifest& manifest, int major) {
  return std::ranges::any_of(find_targets(observer, manifest, major),
                             [](const Target& target) { return target.has_source(SourceKind::cuda); });
}

} // namespace orchestrate
