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
};

/// The scanner's flags are made from `dialect.flags(request.settings)`, so that it sees what the compiler will.
/// It gets those flags that libclang is known to share. For any other, such as -march=native, it gets the macros
/// that the real compiler says they define.
Command scan_command(Toolchain& toolchain, const Dialect& dialect, const ScanRequest& request);

} // namespace orchestrate
