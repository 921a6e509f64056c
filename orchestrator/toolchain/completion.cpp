// Finds the folders of one major's libraries in wheels and conda environments, and adds them to a toolkit.

#include "toolchain/completion.hpp"

#include "engine/observer.hpp"
#include "toolchain/wheel_folders.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// Folders with `include` and `lib` below them.
using Trees = std::vector<fs::path>;

Trees trees_of_wheels(Observer& observer, const fs::path& site, int major) {
  Trees trees;
  for (const WheelFolder& folder : wheel_folders(observer, site, major)) {
    if (!folder.is_contested) {
      trees.push_back(folder.path);
    }
  }
  return trees;
}

Trees trees_of_conda(Observer& observer, const fs::path& prefix, int major, Platform platform) {
  const auto pins_major = [pin = fmt::format("cuda-version-{}.", major)](const std::string& record) {
    return record.starts_with(pin);
  };
  if (std::ranges::none_of(observer.list(prefix / "conda-meta"), pins_major)) {
    return {};
  }
  return {prefix / platform.toolkit_folder(), prefix};
}

/// A library's header includes its neighbours first, so beside another release's core it would mix the two.
bool has_core_of_other_release(Observer& observer, const fs::path& tree, const Toolkit& toolkit) {
  const int version = cuda_version_in(observer, tree / "include");
  return version != 0 && version / 10 != toolkit.major * 100 + toolkit.minor;
}

void add_needed_trees(Observer& observer, Toolkit& toolkit, const Strings& headers, const fs::path& place,
                      const Trees& trees) {
  for (const fs::path& tree : trees) {
    const Strings missing = toolkit.lacking(observer, headers);
    Toolkit extended = toolkit;
    extended.add_tree(observer, tree);
    if (extended.lacking(observer, missing) != missing && !has_core_of_other_release(observer, tree, toolkit)) {
      toolkit = std::move(extended);
      append_unique(toolkit.completed_from, place);
    }
  }
}

} // namespace

bool is_core_header(const std::string& header) {
  return matches("crt/*|nv/*|cuda/*|cuda.h|cudaTypedefs.h|cuda_runtime*.h|cuda_fp16.h|cuda_bf16.h", header);
}

void complete_from_environment(Observer& observer, Toolkit& toolkit, const Strings& headers, const Strings& python_path,
                               Platform platform) {
  // The environments hold this machine's packages.
  if (!platform.is_native()) {
    return;
  }
  for (const fs::path site : python_path) {
    // Listing every folder on the path would make a build depend on all that is in them.
    const auto has = [&](const char* folder) { return observer.is_directory(site / folder); };
    if (std::ranges::any_of(top_wheel_folders, has)) {
      add_needed_trees(observer, toolkit, headers, site, trees_of_wheels(observer, site, toolkit.major));
    }
  }
  if (const std::string prefix = observer.variable("CONDA_PREFIX"); !prefix.empty()) {
    const fs::path place = fs::absolute(prefix).lexically_normal();
    add_needed_trees(observer, toolkit, headers, place, trees_of_conda(observer, place, toolkit.major, platform));
  }
}

void complete_from_additions(Observer& observer, Toolkit& toolkit, const Strings& headers, const fs::path& additions,
                             Platform platform) {
  const Strings missing = toolkit.lacking(observer, headers);
  if (missing.empty()) {
    return;
  }
  // All of them, since a library there may need another that came with it.
  Toolkit extended = toolkit;
  for (const Trees& trees : {trees_of_conda(observer, additions, toolkit.major, platform),
                             trees_of_wheels(observer, additions, toolkit.major),
                             trees_of_wheels(observer, additions / Toolkit::wheel_headers_folder, toolkit.major)}) {
    for (const fs::path& tree : trees) {
      extended.add_tree(observer, tree);
    }
  }
  if (extended.lacking(observer, missing) != missing) {
    toolkit = std::move(extended);
    append_unique(toolkit.completed_from, additions);
  }
}

} // namespace orchestrate
