// Finds and fetches the cross compiler.

#include "toolchain/cross_compiler.hpp"

#include "engine/observer.hpp"
#include "support/log.hpp"
#include "support/os/lock.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/fetching.hpp"

namespace orchestrate {
namespace {

/// It has Clang 19, as the scanner does, which must read its C++ headers.
constexpr const char* zig_version = "0.14.1";

CrossCompiler place_of_cross_compiler(Observer& observer, Platform platform) {
  const fs::path top = user_toolkits_folder(observer) / fmt::format("zig-{}", zig_version);
  return {.zig = top / "wheel/ziglang/zig", .folder = top / platform.name()};
}

} // namespace

std::optional<CrossCompiler> find_cross_compiler(Observer& observer, Platform platform) {
  CrossCompiler found = place_of_cross_compiler(observer, platform);
  if (!observer.is_file(found.zig) || !observer.is_file(found.folder / "c++.cfg")) {
    return std::nullopt;
  }
  found.has_cxx_library = observer.is_file(found.library_folder() / "libc++.a");
  return found;
}

CrossCompiler install_cross_compiler(Platform platform, bool with_cxx_library, const std::string& python) {
  Observer observer;
  CrossCompiler place = place_of_cross_compiler(observer, platform);
  const fs::path top = place.folder.parent_path();
  fs::create_directories(top);
  const auto lock = os::lock_byte(top / ".lock");
  if (const auto found = find_cross_compiler(observer, platform);
      found && (found->has_cxx_library || !with_cxx_library)) {
    return *found;
  }
  const char* alternative = "name a cross compiler of your own in CXX";
  if (!fs::exists(place.zig)) {
    fill_anew(top / "wheel", [&](const fs::path& fresh) {
      Strings argv = pip_install_command(python, fresh);
      argv.push_back(fmt::format("ziglang=={}", zig_version));
      run_fetch(argv, alternative);
    });
  }
  log::info(fmt::format("compiling the C{} for {}; this is done once, and can take a few minutes",
                        with_cxx_library ? " and C++ libraries" : " library", platform.name()));
  fill_anew(place.folder, [&](const fs::path& fresh) {
    run_fetch_script(python, "prepare_target.py",
                     {place.zig, fresh, platform.triple(), with_cxx_library ? "--cxx" : "--c"}, alternative);
  });
  place.has_cxx_library = with_cxx_library;
  return place;
}

std::string command_that_installs(Platform platform, int major) {
  return fmt::format("`orchestrate toolkit install {} --platform {}`", major, platform.name());
}

} // namespace orchestrate
