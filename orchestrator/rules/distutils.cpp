// Reads `# distutils: key = value` as Cython's `cythonize` does, and maps each key to one of ours.

#include "rules/distutils.hpp"

#include "manifest/manifest.hpp"
#include "rules/cimports.hpp"
#include "rules/source_tree.hpp"
#include "toolchain/flags.hpp"

namespace orchestrate {
namespace {

struct DistutilsLine {
  Location location;
  std::string key;
  Strings values;
};

/// Words with spaces between them, or in brackets with commas. Quotes keep an item whole, and are dropped only where
/// they enclose all of it.
Strings parse_distutils_list(std::string text) {
  char separator = ' ';
  if (text.starts_with('[') && text.ends_with(']')) {
    text = text.substr(1, text.size() - 2);
    separator = ',';
  }
  Strings pieces(1);
  char open_quote = 0;
  for (const char c : text) {
    if (!open_quote && c == separator) {
      pieces.emplace_back();
      continue;
    }
    if (c == open_quote) {
      open_quote = 0;
    } else if (!open_quote && (c == '"' || c == '\'')) {
      open_quote = c;
    }
    pieces.back() += c;
  }
  Strings items;
  for (const auto& piece : pieces) {
    const std::string item = trim(piece);
    if (matches("'*'|\"*\"", item)) {
      items.push_back(item.substr(1, item.size() - 2));
    } else if (!item.empty()) {
      items.push_back(item);
    }
  }
  return items;
}

/// Only the comments before a file's first statement count.
std::vector<DistutilsLine> read_distutils_lines(std::string_view text, const std::string& file) {
  constexpr std::string_view marker = "distutils:";
  if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  std::vector<DistutilsLine> lines;
  for (size_t start = 0, number = 1; start < text.size(); ++number) {
    const size_t end = std::min(text.find('\n', start), text.size());
    const std::string line = trim(text.substr(start, end - start));
    start = end + 1;
    if (line.empty()) {
      continue;
    }
    if (!line.starts_with('#')) {
      break;
    }
    if (const std::string comment = trim(line.substr(1)); comment.starts_with(marker)) {
      const size_t equals = std::min(comment.find('='), comment.size());
      const std::string key = trim(comment.substr(marker.size(), equals - marker.size()));
      lines.push_back({.location = {.file = file, .line = number, .key = "distutils: " + key},
                       .key = key,
                       .values = parse_distutils_list(trim(comment.substr(std::min(equals + 1, comment.size()))))});
    }
  }
  return lines;
}

/// The keys whose values join one of an extension's lists as they are.
const std::map<std::string, Strings TargetSettings::*>& distutils_lists() {
  static const std::map<std::string, Strings TargetSettings::*> lists = {
      {"define_macros", &TargetSettings::defines},     {"undef_macros", &TargetSettings::undefines},
      {"include_dirs", &TargetSettings::include_dirs}, {"library_dirs", &TargetSettings::library_dirs},
      {"libraries", &TargetSettings::libraries},       {"runtime_library_dirs", &TargetSettings::run_paths},
      {"extra_objects", &TargetSettings::link_flags}};
  return lists;
}

class DistutilsApplier {
public:
  DistutilsApplier(Observer& observer, const Manifest& manifest, Target& module)
      : observer_(observer), manifest_(manifest), module_(module), settings_(*module.settings) {}

  void apply(const DistutilsLine& line) {
    const std::string value = join(line.values, " ");
    if (const auto list = distutils_lists().find(line.key); list != distutils_lists().end()) {
      for (const auto& item : line.values) {
        append_unique(settings_.*list->second, item);
      }
    } else if (line.key == "extra_compile_args") {
      append(settings_.flags, flags_for_cxx(line.values));
      append(settings_.c_flags, flags_for_c(line.values));
    } else if (line.key == "extra_link_args") {
      append(settings_.link_flags, line.values);
    } else if (line.key == "sources") {
      add_sources(line);
    } else if (line.key == "language") {
      if (value != "c++") {
        warn(line, "Cython modules are compiled as C++; remove the line, and declare C functions `extern \"C\"`");
      }
    } else if (line.key == "name") {
      if (value != module_.name) {
        warn(line,
             fmt::format("the manifest names this module {}; to rename it, give it a table of its own", module_.name));
      }
    } else if (!matches("depends|export_symbols", line.key)) {
      // Those two need nothing: what a compile reads is found out, and only Windows lists exports.
      refuse_key(line);
    }
  }

  void finish() { module_.settings = std::make_shared<const TargetSettings>(std::move(settings_)); }

private:
  void warn(const DistutilsLine& line, const std::string& text) {
    module_.warnings.push_back(line.location.describe(text));
  }

  [[noreturn]] static void refuse_key(const DistutilsLine& line) {
    Strings keys = {"extra_compile_args", "extra_link_args", "sources", "language"};
    for (const auto& [key, list] : distutils_lists()) {
      keys.push_back(key);
    }
    line.location.fail(fmt::format("this setting is not known; remove it, or use one of {}", join(keys, ", ")));
  }

  void add_sources(const DistutilsLine& line) {
    // As in Cython, a module does not take the sources of what it cimports.
    if (!line.location.file.ends_with(".pyx")) {
      return;
    }
    for (const auto& written : line.values) {
      const std::string source = fs::path(written).lexically_normal();
      if (!observer_.is_file(manifest_.root / source)) {
        line.location.fail(fmt::format("there is no file {}; give its path from the folder of pyproject.toml", source));
      }
      if (!contains(module_.sources, source) &&
          source_kind(source).value_or(SourceKind::cython) == SourceKind::cython) {
        line.location.fail(fmt::format("{} is no .cu, .cpp or .c file", source));
      }
      append_unique(module_.sources, source);
    }
  }

  Observer& observer_;
  const Manifest& manifest_;
  Target& module_;
  TargetSettings settings_;
};

} // namespace

void apply_distutils_lines(Observer& observer, const Manifest& manifest, int major, const Strings& packages,
                           Target& module) {
  const auto pyx = std::ranges::find(module.sources, SourceKind::cython, source_kind);
  if (pyx == module.sources.end() || as_generated(*pyx)) {
    return;
  }
  Strings own_folders = source_folders(observer, manifest, major);
  append(own_folders, module.settings->include_dirs);
  Strings folders;
  for (const auto& folder : own_folders) {
    folders.push_back(manifest.root / folder);
  }
  append(folders, packages);

  DistutilsApplier applier(observer, manifest, module);
  for (const auto& file : cython_files_of(observer, manifest.root / *pyx, folders)) {
    for (const DistutilsLine& line : read_distutils_lines(observer.read(file).value_or(""), file)) {
      applier.apply(line);
    }
  }
  applier.finish();
}

} // namespace orchestrate
