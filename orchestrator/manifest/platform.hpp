#pragma once

#include "support/text.hpp"

#include <optional>

namespace orchestrate {

/// The system and processor that a build is for. Whatever is spelled differently for another one is asked
/// here: the scanner's target, the names of files and variables, and where toolkits keep things.
class Platform {
public:
  enum class System { gnu_linux, windows };
  enum class Processor { x86_64, aarch64 };

  Platform(System system, Processor processor) : system_(system), processor_(processor) {}
  /// The one that the tool itself runs on.
  static Platform native();
  static std::vector<Platform> all();
  static std::optional<Platform> named(std::string_view name);
  /// The one that a compiler's -dumpmachine names, if GCC's flags and libraries serve there.
  static std::optional<Platform> of_triple(const std::string& triple);

  bool operator==(const Platform&) const = default;
  bool is_native() const { return *this == native(); }
  bool is_windows() const { return system_ == System::windows; }

  /// "linux-x86_64".
  std::string name() const;
  /// "linux" or "windows".
  std::string system_name() const { return is_windows() ? "windows" : "linux"; }
  /// Whether a word of the manifest is its name, or its system's.
  bool answers_to(const std::string& word) const { return word == name() || word == system_name(); }
  /// "x86_64" or "aarch64", on any system.
  std::string machine() const { return processor_ == Processor::x86_64 ? "x86_64" : "aarch64"; }
  /// "x86_64-linux-gnu", as Clang's --target takes it.
  std::string triple() const { return machine() + "-" + system_name() + "-gnu"; }
  /// "linux-64".
  std::string conda_name() const;
  /// "targets/x86_64-linux": where a CUDA toolkit keeps this platform's headers and libraries.
  std::string toolkit_folder() const;
  /// "linux_x86_64" or "win_amd64": a wheel's tag that promises no C library.
  std::string wheel_tag() const;
  /// What Python's `platform.machine()` gives there.
  std::string python_machine() const;
  /// The first CUDA major that NVIDIA releases for it.
  int oldest_major() const;

  /// "CXX_windows_x86_64": the variable that means for this platform alone what `name` means.
  std::string own_variable(const std::string& name) const { return name + "_" + replace_all(this->name(), "-", "_"); }
  /// What a command in a message needs to be about this platform: " --platform NAME", or "" for this machine's.
  std::string option() const { return is_native() ? "" : " --platform " + name(); }

  std::string object_file(const std::string& stem) const { return stem + ".o"; }
  /// What the linker writes for a shared object, a module included.
  std::string shared_object_file(const std::string& stem) const { return stem + (is_windows() ? ".dll" : ".so"); }
  /// The file of a module that is written against Python's limited API.
  std::string stable_module_file(const std::string& stem) const { return stem + (is_windows() ? ".pyd" : ".abi3.so"); }
  std::string shared_library_file(const std::string& name) const { return shared_object_file("lib" + name); }
  std::string static_library_file(const std::string& name) const { return "lib" + name + ".a"; }
  /// The files that the linker looks for when it is given a library's name, in its order.
  Strings library_files(const std::string& name) const;

private:
  System system_;
  Processor processor_;
};

/// The words that can stand for platforms in a manifest.
const Strings& platform_words();

/// The message for a name that no platform has.
std::string unknown_platform(const std::string& name);

bool is_dll_name(const std::string& file);

/// The name that a linker knows a library's file by: "z" for libz.so.1, and "cublas" for cublas64_13.dll. Empty if the
/// file's name has no such form.
std::string link_name_of(const std::string& file);

} // namespace orchestrate
