// Within one folder, Python takes a package first, then an extension module by the order of its suffixes, then a .py,
// and last a folder with no __init__. So a .py beside a built module does no harm, and the others can.

#include "rules/shadowing.hpp"

#include <set>

namespace orchestrate::rules {
namespace {

/// "site/a/m" for "site/a/m.abi3.so".
fs::path importable_path(const fs::path& file) {
  const std::string name = file.filename();
  return file.parent_path() / name.substr(0, name.find('.'));
}

bool is_extension_file(const fs::path& file) {
  const std::string suffix = file.string().substr(importable_path(file).string().size());
  return matches(".so|.abi3*.so|.cpython-*.so|.pyd|.cp3*.pyd", suffix);
}

bool is_python_source(const fs::path& file) { return importable_path(file).string() + ".py" == file.string(); }

std::string dotted_name(const fs::path& path) { return replace_all(path.lexically_relative("site"), "/", "."); }

class BuiltNames {
public:
  BuiltNames(const Context& context, const std::map<std::string, Input>& own_files) {
    for (const auto& [path, file] : context.published_matching("site/*")) {
      if (file.is_source() || !(is_extension_file(path) || is_python_source(path))) {
        continue;
      }
      const fs::path module = importable_path(path);
      if (module.filename() != "__init__" || is_extension_file(path)) {
        modules_.insert(module);
      }
      for (fs::path folder = module.parent_path(); folder != "site"; folder = folder.parent_path()) {
        const std::string init = folder / "__init__.py";
        if (!own_files.contains(init) && !context.is_published(init) && init != context.in_package("__init__.py")) {
          bare_folders_.insert(folder);
        }
      }
    }
  }

  /// The built module, or the folder of built modules, in whose place the file might be imported.
  std::optional<fs::path> hidden_by(const fs::path& file) const {
    fs::path module = importable_path(file);
    if (!is_extension_file(file) && !is_python_source(file)) {
      return std::nullopt;
    }
    if (module.filename() == "__init__" && modules_.contains(module.parent_path())) {
      return module.parent_path();
    }
    if (bare_folders_.contains(module) || (is_extension_file(file) && modules_.contains(module))) {
      return module;
    }
    return std::nullopt;
  }

private:
  std::set<fs::path> modules_;
  /// Those on the way to a built module that have no __init__.py.
  std::set<fs::path> bare_folders_;
};

} // namespace

void remove_shadowing_files(Context& context, std::map<std::string, Input>& files) {
  const BuiltNames built(context, files);
  std::erase_if(files, [&](const auto& entry) {
    const auto& [path, source] = entry;
    if (!path.ends_with(".py") && !path.ends_with(".so") && !path.ends_with(".pyd")) {
      return false;
    }
    const std::optional<fs::path> hidden = built.hidden_by(path);
    if (!hidden) {
      return false;
    }
    if (is_python_source(path)) {
      throw UsageError("{} would be imported in place of the built {}; rename or remove it", source.real(),
                       dotted_name(*hidden));
    }
    context.result.warnings.push_back(fmt::format("{} is left out, since it could hide the built {}; remove it",
                                                  source.real(), dotted_name(*hidden)));
    return true;
  });
}

} // namespace orchestrate::rules
