// Walks the preprocessor's directives of a source and of the project's headers.

#include "rules/source_includes.hpp"

#include "manifest/framework.hpp"
#include "manifest/manifest.hpp"
#include "toolchain/flags.hpp"

#include <set>

namespace orchestrate {
namespace {

/// The length of the comment or the literal at the start of `rest`, or 0.
size_t length_of_inert_text(std::string_view rest) {
  const auto through = [&](const std::string& closing, size_t from) {
    const size_t at = rest.find(closing, from);
    return at == std::string_view::npos ? rest.size() : at + closing.size();
  };
  if (rest.starts_with("//")) {
    return std::min(rest.find('\n'), rest.size());
  }
  if (rest.starts_with("/*")) {
    return through("*/", 2);
  }
  if (rest.starts_with("R\"")) {
    return through(")" + std::string(rest.substr(2, rest.find('(') - 2)) + "\"", 2);
  }
  return 0;
}

struct Directive {
  std::string name;
  std::string rest;
};

std::vector<Directive> find_directives(const std::string& source) {
  const std::string joined = replace_all(replace_all(source, "\\\r\n", ""), "\\\n", "");
  std::string code;
  bool in_string = false;
  for (size_t i = joined.starts_with("\xef\xbb\xbf") ? 3 : 0; i < joined.size(); ++i) {
    if (const size_t length = in_string ? 0 : length_of_inert_text(std::string_view(joined).substr(i))) {
      code += ' ';
      i += length - 1;
      continue;
    }
    code += joined[i];
    if (joined[i] == '\\') {
      ++i;
    } else if (joined[i] == '"' || joined[i] == '\n') {
      in_string = joined[i] == '"' && !in_string;
    }
  }
  std::vector<Directive> directives;
  for (const auto& written : split(code, "\n")) {
    if (const std::string line = trim(written); line.starts_with('#')) {
      const std::string text = trim(line.substr(1));
      const size_t end = std::min(text.find_first_of(" \t<\"(!"), text.size());
      directives.push_back({.name = text.substr(0, end), .rest = trim(text.substr(end))});
    }
  }
  return directives;
}

/// An include guard is no condition, and its macro configures nothing.
void drop_include_guard(std::vector<Directive>& directives) {
  if (directives.size() > 2 && directives[0].name == "ifndef" && directives[1].name == "define" &&
      directives[1].rest == directives[0].rest && directives.back().name == "endif") {
    directives.pop_back();
    directives.erase(directives.begin(), directives.begin() + 2);
  }
}

class IncludeFinder {
public:
  IncludeFinder(Observer& observer, Strings folders, bool sees_steps)
      : observer_(observer), folders_(std::move(folders)), sees_steps_(sees_steps) {}

  SourceIncludes use;

  /// `outer_conditions` is the number of `#if`s around the file's own `#include`.
  void walk(const fs::path& file, int outer_conditions) {
    if (!seen_.insert(observer_.real_path(file)).second) {
      return;
    }
    std::vector<Directive> directives = find_directives(observer_.read(file).value_or(""));
    drop_include_guard(directives);
    int conditions = outer_conditions;
    for (const Directive& directive : directives) {
      if (directive.name.starts_with("if")) {
        ++conditions;
      } else if (directive.name == "endif") {
        --conditions;
      } else if (directive.name == "define" || directive.name == "undef") {
        has_set_macro_ = true;
      } else if (directive.name == "include") {
        include(directive.rest, file.parent_path(), conditions);
      }
    }
  }

private:
  void include(const std::string& operand, const fs::path& beside, int conditions) {
    if (!matches("<*>*|\"*\"*", operand)) {
      // A macro names the file.
      use.may_use_casters = true;
      return;
    }
    const std::string name = operand.substr(1, operand.find_first_of(">\"", 1) - 1);
    Strings folders = folders_;
    if (operand.starts_with('"')) {
      folders.insert(folders.begin(), beside);
    }
    const auto holder =
        std::ranges::find_if(folders, [&](const fs::path& folder) { return observer_.is_file(folder / name); });
    const bool has_casters = holder == folders.end() && matches("orchestrate/pybind11.h|*_pybind11.h", name);
    if (has_casters || name.starts_with("pybind11/")) {
      use.may_use_casters = use.may_use_casters || has_casters;
      note_outside_header(pybind11_header, conditions);
      use.surely_uses_pybind11 = use.surely_uses_pybind11 || conditions == 0;
      use.may_use_pybind11 = true;
    } else if (holder != folders.end()) {
      walk(fs::path(*holder) / name, conditions);
    } else {
      note_outside_header(name, conditions);
      // It may be one of a step's, which could set any macro.
      has_set_macro_ = has_set_macro_ || (sees_steps_ && operand.starts_with('"'));
    }
  }

  void note_outside_header(const std::string& name, int conditions) {
    if (conditions == 0 && !has_set_macro_) {
      append_unique(use.leading_headers, name);
    }
  }

  Observer& observer_;
  const Strings folders_;
  const bool sees_steps_;
  std::set<std::string> seen_;
  bool has_set_macro_ = false;
};

/// The folders that the manifest adds to the search.
Strings own_include_folders(const Manifest& manifest, const CompileKeys& keys) {
  Strings written = keys.include_dirs;
  append(written, folders_searched(keys.flags));
  Strings folders;
  for (const auto& folder : written) {
    folders.push_back(manifest.root / folder);
  }
  return folders;
}

} // namespace

SourceIncludes find_includes(Observer& observer, const Manifest& manifest, const Target& target,
                             const std::string& source) {
  if (as_generated(source) || (source_kind(source) != SourceKind::cxx && source_kind(source) != SourceKind::cuda)) {
    return {};
  }
  IncludeFinder finder(observer, own_include_folders(manifest, target.keys_for(source)),
                       !target.settings->used.steps.empty());
  finder.walk(manifest.root / source, 0);
  return finder.use;
}

bool has_own_pybind11(Observer& observer, const Manifest& manifest, const Target& target) {
  const auto holds_copy = [&](const fs::path& folder) { return observer.is_file(folder / pybind11_header); };
  const auto provides_copy = [&](const std::string& name) {
    return contains(read_framework(name, manifest.majors.front()).provides, "pybind11");
  };
  return std::ranges::any_of(own_include_folders(manifest, *target.settings), holds_copy) ||
         std::ranges::any_of(target.settings->used.frameworks, provides_copy);
}

bool may_need_pybind11(Observer& observer, const Manifest& manifest, const Target& target) {
  const auto may_use = [&](const std::string& source) {
    return find_includes(observer, manifest, target, source).may_use_pybind11;
  };
  return std::ranges::any_of(target.sources, may_use) && !has_own_pybind11(observer, manifest, target);
}

} // namespace orchestrate
