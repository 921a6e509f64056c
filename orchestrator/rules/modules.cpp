#include "rules/modules.hpp"

#include "rules/site.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate {
namespace {

struct Match {
  std::string file;
  /// What follows the pattern's fixed folders.
  fs::path rest;
};

std::vector<Match> expand(Observer& observer, const Manifest& manifest, const Extension& extension,
                          const std::string& written) {
  const std::string pattern = fs::path(written).lexically_normal();
  const size_t wildcard = pattern.find_first_of("*?[");
  const fs::path base = pattern.substr(0, pattern.rfind('/', wildcard) + 1);
  std::vector<Match> found;
  if (observer.is_file(manifest.root / pattern)) {
    found.push_back({pattern, fs::path(pattern).filename()});
  } else if (wildcard != std::string::npos) {
    const std::string below = pattern.substr(base.string().size());
    const bool shallow = below.find('/') == std::string::npos && below != "**";
    for (const auto& rest : shallow ? observer.list(manifest.root / base)
                                    : files_under(observer, manifest.root / base, base.empty() ? "build" : "")) {
      if (!rest.starts_with('.') && matches_path(below, rest)) {
        found.push_back({base / rest, rest});
      }
    }
  }
  if (found.empty()) {
    extension.location.fail(
        fmt::format("no file matches the source '{}'{}", written,
                    did_you_mean(pattern.substr(base.string().size()), observer.list(manifest.root / base))));
  }
  std::erase_if(found, [&](const Match& match) { return matches_any_path(extension.exclude, match.file); });
  for (const auto& match : found) {
    if (!matches("*.cu|*.cpp|*.cc|*.cxx|*.c|*.pyx", match.file)) {
      extension.location.fail(
          fmt::format("{} is no .cu, .cpp, .c or .pyx file; headers need not be listed", match.file));
    }
  }
  return found;
}

std::string name_for(const Extension& pattern, fs::path source) {
  std::string stem = source.replace_extension();
  for (const auto& suffix : pattern.strip_suffix) {
    if (stem.ends_with(suffix)) {
      stem.resize(stem.size() - suffix.size());
    }
  }
  std::string name = replace_all(pattern.name, "*", replace_all(stem, "/", "."));
  if (!is_module_name(name)) {
    pattern.location.fail(fmt::format("'{}' is no usable module name; rename or exclude its source", name));
  }
  return name;
}

} // namespace

bool Module::has_source(std::string_view ending) const {
  return std::ranges::any_of(sources, [&](const std::string& source) { return source.ends_with(ending); });
}

std::string Module::path() const { return replace_all(name, ".", "/"); }

std::vector<Module> find_modules(Observer& observer, const Manifest& manifest, int major) {
  std::vector<Module> modules;
  std::set<std::string> names;
  std::set<std::string> claimed;
  // An extension with a name of its own takes its .pyx out of any pattern.
  for (const bool is_pattern : {false, true}) {
    for (const auto& extension : manifest.extensions.at(major)) {
      if (has_wildcard(extension.name) != is_pattern) {
        continue;
      }
      std::vector<Module> made;
      Strings shared;
      for (const auto& pattern : extension.sources) {
        for (const auto& [file, rest] : expand(observer, manifest, extension, pattern)) {
          if (!is_pattern || !file.ends_with(".pyx")) {
            append_unique(shared, file);
          } else if (claimed.insert(file).second) {
            made.push_back({name_for(extension, rest), &extension, {file}});
          }
        }
      }
      if (!is_pattern) {
        made.push_back({extension.name, &extension, {}});
        claimed.insert(shared.begin(), shared.end());
      }
      if (std::ranges::count_if(shared, [](const auto& file) { return file.ends_with(".pyx"); }) > 1) {
        extension.location.fail("a module has at most one .pyx; for one module each, end the name in \".*\"");
      }
      for (Module& module : made) {
        append(module.sources, shared);
        if (module.sources.empty() || !names.insert(module.name).second) {
          extension.location.fail(
              module.sources.empty()
                  ? "it has no sources"
                  : fmt::format("two sources would both be the module {}; exclude one", module.name));
        }
        modules.push_back(std::move(module));
      }
    }
  }
  return modules;
}

bool is_module_source(const Manifest& manifest, const std::string& file) {
  const auto names_file = [&](const fs::path& written) {
    return written.lexically_normal() == file || matches_path(written.lexically_normal(), file);
  };
  return std::ranges::any_of(manifest.extensions, [&](const auto& line) {
    return std::ranges::any_of(line.second, [&](const Extension& extension) {
      return std::ranges::any_of(extension.sources, names_file) && !matches_any_path(extension.exclude, file);
    });
  });
}

bool mentions_pybind11(Observer& observer, const Manifest& manifest, const std::string& source) {
  return !source.ends_with(".pyx") &&
         observer.read(manifest.root / source).value_or("").find("pybind11") != std::string::npos;
}

bool needs_nvcc(Observer& observer, const Manifest& manifest, int major) {
  return std::ranges::any_of(find_modules(observer, manifest, major),
                             [](const Module& module) { return module.has_source(".cu"); });
}

} // namespace orchestrate
