// How each platform is spelled by Python, Clang, conda and NVIDIA.

#include "manifest/platform.hpp"

#include <fmt/core.h>

#include <array>

namespace orchestrate {
namespace {

struct PlatformSpellings {
  const char* name;
  const char* conda_name;
  const char* toolkit_folder;
  const char* wheel_tag;
  const char* python_machine;
  int oldest_major;
};

/// In the order of `Platform::all`.
constexpr std::array<PlatformSpellings, 4> platform_spellings = {{
    {"linux-x86_64", "linux-64", "targets/x86_64-linux", "linux_x86_64", "x86_64", 12},
    {"linux-aarch64", "linux-aarch64", "targets/sbsa-linux", "linux_aarch64", "aarch64", 12},
    {"windows-x86_64", "win-64", "Library", "win_amd64", "AMD64", 12},
    {"windows-arm64", "win-arm64", "Library", "win_arm64", "ARM64", 13},
}};

const PlatformSpellings& spellings_of(const Platform& platform) {
  const std::vector<Platform> all = Platform::all();
  return platform_spellings.at(std::ranges::find(all, platform) - all.begin());
}

} // namespace

Platform Platform::native() {
#if defined(__aarch64__)
  return {System::gnu_linux, Processor::aarch64};
#else
  return {System::gnu_linux, Processor::x86_64};
#endif
}

std::vector<Platform> Platform::all() {
  return {{System::gnu_linux, Processor::x86_64},
          {System::gnu_linux, Processor::aarch64},
          {System::windows, Processor::x86_64},
          {System::windows, Processor::aarch64}};
}

std::optional<Platform> Platform::named(std::string_view name) {
  for (const Platform& platform : all()) {
    if (platform.name() == name) {
      return platform;
    }
  }
  return std::nullopt;
}

std::optional<Platform> Platform::of_triple(const std::string& triple) {
  for (const Platform& platform : all()) {
    if (triple.starts_with(platform.machine() + "-") &&
        matches(platform.is_windows() ? "*-mingw32*|*-windows-gnu*" : "*-linux*", triple)) {
      return platform;
    }
  }
  return std::nullopt;
}

std::string Platform::name() const { return spellings_of(*this).name; }
std::string Platform::conda_name() const { return spellings_of(*this).conda_name; }
std::string Platform::toolkit_folder() const { return spellings_of(*this).toolkit_folder; }
std::string Platform::wheel_tag() const { return spellings_of(*this).wheel_tag; }
std::string Platform::python_machine() const { return spellings_of(*this).python_machine; }
int Platform::oldest_major() const { return spellings_of(*this).oldest_major; }

Strings Platform::library_files(const std::string& name) const {
  if (!is_windows()) {
    return {shared_library_file(name), static_library_file(name)};
  }
  return {"lib" + name + ".dll.a", name + ".dll.a",           static_library_file(name),
          name + ".lib",           shared_library_file(name), name + ".dll"};
}

const Strings& platform_words() {
  static const Strings words = [] {
    Strings found;
    for (const Platform& platform : Platform::all()) {
      append_unique(found, platform.system_name());
      found.push_back(platform.name());
    }
    return found;
  }();
  return words;
}

std::string unknown_platform(const std::string& name) {
  Strings names;
  std::ranges::transform(Platform::all(), std::back_inserter(names), &Platform::name);
  return fmt::format("'{}' is not one of the platforms {}{}", name, join(names, ", "), did_you_mean(name, names));
}

bool is_dll_name(const std::string& file) { return lower(file).ends_with(".dll"); }

std::string link_name_of(const std::string& file) {
  constexpr std::string_view prefix = "lib";
  if (!is_dll_name(file)) {
    const size_t ending = file.find(".so");
    return file.starts_with(prefix) && ending != std::string::npos ? file.substr(prefix.size(), ending - prefix.size())
                                                                   : "";
  }
  std::string name = file.substr(0, file.rfind('.')).substr(file.starts_with(prefix) ? prefix.size() : 0);
  // NVIDIA's names end in a version, as in "64_13" or "_130_0".
  const size_t version = name.find('_', name.find_last_not_of("0123456789_.*") + 1);
  if (version != std::string::npos) {
    name.resize(name.substr(0, version).ends_with("64") ? version - 2 : version);
  }
  return name;
}

} // namespace orchestrate
