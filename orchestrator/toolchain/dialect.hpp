#pragma once

#include "engine/action.hpp"
#include "toolchain/compiler.hpp"
#include "toolchain/lld_dialect.hpp"
#include "toolchain/requests.hpp"

namespace orchestrate {

/// A compile, both as the build runs it and as an editor may.
struct CompileCommands {
  Command command;
  /// Writes no object and no depfile.
  Strings for_editors;
  /// The compiler that makes the host's code.
  const Compiler* host = nullptr;
};

/// Spells requests as the flags of GCC and Clang. The flags of nvcc and of the scanner are made from these, in
/// nvcc_dialect.hpp and scanner_dialect.hpp, so all three read a header alike.
class Dialect {
public:
  Dialect(const Compiler& compiler, Configuration configuration) : compiler_(compiler), configuration_(configuration) {}

  const Compiler& compiler() const { return compiler_; }
  Configuration configuration() const { return configuration_; }

  /// The settings' flags, then a debug build's, then those of the user's variables.
  Strings flags(const CompileSettings& settings) const;
  /// The variables that a compile needs.
  os::Variables environment() const;

  CompileCommands compile(const CompileSettings& settings, const std::string& source, const std::string& object) const;
  /// Where the compiler looks for the precompiled form of a header.
  std::string precompiled_file(const std::string& header) const;
  CompileCommands precompile(const CompileSettings& settings, const std::string& header) const;

  /// A link needs a file of this name and text in its folder, unless the text is empty.
  struct ExportsFile {
    std::string name;
    std::string text;
  };
  ExportsFile exports_file(const LinkSettings& settings) const;
  Command link(const LinkSettings& settings, const Strings& objects, const std::string& output,
               const LibraryFinder& find_library = {}) const;

private:
  CompileCommands compile_with(const Strings& flags, const std::string& source, const std::string& output) const;
  bool keeps_symbols(const LinkSettings& settings) const;
  /// LDFLAGS, and then the manifest's.
  Strings user_link_flags(const LinkSettings& settings) const;
  Strings export_flags(const LinkSettings& settings) const;
  /// All that differs between an ELF file and a DLL.
  Strings format_flags(const LinkSettings& settings) const;
  Strings library_flags(const LinkSettings& settings) const;

  const Compiler& compiler_;
  Configuration configuration_;
};

} // namespace orchestrate
