#pragma once

#include <string>

namespace orchestrate {

/// The system and processor that a build is for. Whatever is spelled differently for another one is asked
/// here: the scanner's target, the names of files, the machine in a wheel's tag, and where toolkits keep things.
class Platform {
public:
  enum class Processor { x86_64, aarch64 };

  explicit Platform(Processor processor) : processor_(processor) {}
  /// The one that the tool itself runs on.
  static Platform native();

  /// "linux-x86_64".
  std::string name() const;
  /// "x86_64", as a wheel's tag has it.
  std::string machine() const;
  /// "x86_64-linux-gnu", as Clang's --target takes it.
  std::string triple() const;
  /// "linux-64".
  std::string conda_name() const;
  /// "targets/x86_64-linux": where a CUDA toolkit keeps this platform's headers and libraries.
  std::string toolkit_folder() const;

  std::string object_file(const std::string& stem) const { return stem + ".o"; }
  /// What the linker writes for a shared object, a module included.
  std::string shared_object_file(const std::string& stem) const { return stem + ".so"; }
  /// The file of a module that is written against Python's limited API.
  std::string stable_module_file(const std::string& stem) const { return stem + ".abi3.so"; }
  /// The files that the linker looks for when it is given a library's name.
  std::string shared_library_file(const std::string& name) const { return "lib" + name + ".so"; }
  std::string static_library_file(const std::string& name) const { return "lib" + name + ".a"; }

private:
  Processor processor_;
};

} // namespace orchestrate
