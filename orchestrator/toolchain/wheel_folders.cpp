// A wheel's folder tells its CUDA major by its own name, as nvidia/cu13 does, or else only by its dist-info's name.

#include "toolchain/wheel_folders.hpp"

#include "engine/observer.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// The folder, relative to site-packages, that a distribution installs into. Its name comes without `_cu<major>`.
fs::path folder_of_distribution(const std::string& name) {
  constexpr std::string_view vendor = "nvidia_";
  if (name.starts_with(vendor)) {
    return fs::path("nvidia") / name.substr(vendor.size());
  }
  if (matches("custatevec|cutensornet|cudensitymat|cupauliprop|custabilizer", name)) {
    return "cuquantum";
  }
  return name == "cutensor" ? name : "";
}

} // namespace

std::vector<WheelFolder> wheel_folders(Observer& observer, const fs::path& site, int major) {
  const std::string own_suffix = fmt::format("cu{}", major);
  std::map<fs::path, Strings> suffixes_by_folder;
  for (const auto& record : observer.list(site)) {
    const std::string name = record.substr(0, record.find('-'));
    if (matches("*_cu[0-9][0-9]", name)) {
      const size_t last_word = name.rfind('_');
      append_unique(suffixes_by_folder[folder_of_distribution(name.substr(0, last_word))], name.substr(last_word + 1));
    }
  }
  std::vector<WheelFolder> folders = {{.path = site / "nvidia" / own_suffix}};
  for (const auto& [folder, suffixes] : suffixes_by_folder) {
    if (!folder.empty() && contains(suffixes, own_suffix)) {
      // Some, such as cuBLASMp, keep each major in a folder below their own.
      if (observer.is_directory(site / folder / own_suffix)) {
        folders.push_back({.path = site / folder / own_suffix});
      } else {
        folders.push_back({.path = site / folder, .is_contested = suffixes.size() > 1});
      }
    }
  }
  return folders;
}

} // namespace orchestrate
