#pragma once

#include "manifest/platform.hpp"
#include "support/os/files.hpp"

/// The one compiler that `toolkit install --platform` fetches for every platform: the Clang and lld within Zig's wheel,
/// and for each platform a folder of libraries; see prepare_target.py.
namespace orchestrate {

class Observer;

struct CrossCompiler {
  /// The program that holds Clang, lld and dlltool.
  fs::path zig;
  /// The platform's own.
  fs::path folder;
  bool has_cxx_library = false;

  fs::path library_folder() const { return folder / "lib"; }
};

/// Nothing if it has not been fetched for that platform.
std::optional<CrossCompiler> find_cross_compiler(Observer& observer, Platform platform);

/// Does nothing if it is there already. `python` is the interpreter whose pip is used. The C++ library takes a minute
/// or two to compile, so it is made only where it is asked for.
CrossCompiler install_cross_compiler(Platform platform, bool with_cxx_library, const std::string& python);

/// "`orchestrate toolkit install 13 --platform NAME`".
std::string command_that_installs(Platform platform, int major = 13);

} // namespace orchestrate
