#pragma once

#include "toolchain/compiler.hpp"

/// Which compiler builds for a platform: the one that the platform's own variable names, such as CXX_linux_aarch64,
/// or else the one in CXX if it builds for that platform, or else this machine's or the fetched one.
namespace orchestrate {

/// What to take where no variable names a compiler.
enum class CompilerPreference {
  /// This machine's for its own platform, and the fetched one for another.
  usual,
  /// The fetched one if it is there, since its code needs only an old C library.
  portable,
  /// A GCC for the platform. NVIDIA's headers for Linux do not compile with the fetched one's C++ library.
  for_nvcc,
};

Compiler choose_cxx_compiler(Observer& observer, Platform platform, CompilerPreference preference);

/// The C compiler that goes with that one.
Compiler choose_c_compiler(Observer& observer, const Compiler& cxx);

} // namespace orchestrate
