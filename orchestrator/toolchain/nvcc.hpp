#pragma once

#include "toolchain/compiler.hpp"
#include "toolchain/toolkit.hpp"

namespace orchestrate {

/// Used when nothing names an architecture. Its PTX runs on every GPU that CUDA 13 supports.
inline constexpr const char* default_architecture = "75";

struct Nvcc {
  std::string path;
  std::string version;
  /// From CUDAHOSTCXX, NVCC_CCBIN or CXX.
  Compiler host;
  /// CUDAFLAGS.
  Strings flags;
  /// As "80" and "90a".
  Strings architectures;
  /// nvcc's programs, the host compiler's identity, and the variables that nvcc reads.
  Ingredients identity;
};

Nvcc probe_nvcc(Observer& observer, const Toolkit& toolkit);

/// Fails, naming a fix, if the host compiler is newer than the toolkit's header allows, unless
/// `flags` or nvcc's variables lift that limit.
void check_host_compiler(Observer& observer, const Toolkit& toolkit, const Nvcc& nvcc, const Strings& flags);

/// One -gencode flag for each entry in CMake's notation: "80", "90-real", "native", "all-major"...
/// An entry that this nvcc lacks is a UsageError that starts with `source`.
Strings architecture_flags(Observer& observer, const Nvcc& nvcc, const Strings& wanted, const std::string& source);

} // namespace orchestrate
