#pragma once

#include "toolchain/dialect.hpp"
#include "toolchain/toolchain.hpp"

namespace orchestrate {

/// One run of orchestrate-scan. Paths are as commands see them.
struct ScanRequest {
  /// How the host compiler will compile the same headers.
  CompileSettings settings;
  std::string source;
  std::string output;
  /// Patterns for the files whose declarations count; see TypeReader.
  Strings own_files;
  /// The folder of Clang's own headers, which take the place of the compiler's.
  std::string clang_headers;
  /// Whether another compiler built the library. On Windows, that one is taken to be MSVC.
  bool is_prebuilt = true;
};

/// The scanner's flags are made from `dialect.flags(request.settings)`, so that it sees what the compiler will.
/// libclang gets those flags that it is known to share. The others, such as -march=native, reach it through the macros
/// that the real compiler, whose command the scanner is given, says are defined.
Command scan_command(Toolchain& toolchain, const Dialect& dialect, const ScanRequest& request);

} // namespace orchestrate
