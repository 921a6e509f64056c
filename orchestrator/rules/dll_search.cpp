// Gives Windows the run paths of modules and libraries.

#include "rules/dll_search.hpp"

#include "bindgen/emit/python_literals.hpp"
#include "support/quote.hpp"
#include "support/resources.hpp"

namespace orchestrate::rules {
namespace {

/// Joined to the binary's own folder, each gives the folder that is meant.
Strings folders_of(const std::vector<RunPath>& run_paths) {
  Strings folders;
  std::ranges::transform(run_paths, std::back_inserter(folders), &RunPath::path);
  return folders;
}

} // namespace

std::string publish_module_loader(Context& context, const std::string& file, const std::vector<RunPath>& run_paths) {
  if (run_paths.empty()) {
    return file;
  }
  const size_t ending = file.find('.', file.rfind('/'));
  // Python takes no file of this name for a module.
  std::string moved = file.substr(0, ending) + ".linked" + file.substr(ending);
  context.publish_text(file.substr(0, ending) + ".py",
                       fmt::format("{}\n\n_load({}, {}, {})\n", resources().at("bindings/cross/module_loader.py"),
                                   quote(fs::path(moved).filename().string()), emit::python_list(folders_of(run_paths)),
                                   emit::python_list(dll_folders(context.platform))));
  return moved;
}

void publish_dll_folders(Context& context, const std::string& file, const std::vector<RunPath>& run_paths) {
  if (!run_paths.empty()) {
    context.publish_text(file + ".folders", join(folders_of(run_paths), "\n") + "\n");
  }
}

} // namespace orchestrate::rules
