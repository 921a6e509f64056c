#pragma once

#include "support/os/files.hpp"

#include <array>
#include <vector>

/// Where NVIDIA's wheels put their headers and libraries.
namespace orchestrate {

class Observer;

/// The folders of site-packages that all such wheels install below.
inline constexpr std::array top_wheel_folders = {"nvidia", "cutensor", "cuquantum"};

struct WheelFolder {
  /// It has `include` and `lib` or `lib64` below it.
  fs::path path;
  /// Whether a wheel for another major installs there too, so that a file may be of either.
  bool is_contested = false;
};

/// The folders that the wheels for one CUDA major fill in a site-packages folder.
std::vector<WheelFolder> wheel_folders(Observer& observer, const fs::path& site, int major);

} // namespace orchestrate
