// Turns a host compile's flags into libclang's.

#include "toolchain/scanner_dialect.hpp"

#include "toolchain/flags.hpp"

namespace orchestrate {
namespace {

/// Flags that decide what a header means, and that libclang takes as GCC and Clang do.
bool is_shared_with_libclang(const Flag& flag) {
  static const Strings patterns = {
      "-D|-U|-O*|-std=*++*|-fPIC",
      // These change layouts, which no macro could do.
      "-f*signed-char|-f*short-enums|-f*short-wchar|-fpack-struct*|-fms-extensions|-mms-bitfields|-mlong-double-*"};
  return flag.is_include_folder() || flag.is_forced_include() || matches_any(patterns, flag.option);
}

Strings shared_flags(const Strings& flags) {
  Strings shared;
  for (const Flag& flag : parse_flags(flags)) {
    if (is_shared_with_libclang(flag)) {
      append(shared, flag.words);
    }
  }
  return shared;
}

/// All that the compiler is given for these settings, with any flags that its variable holds.
Strings all_flags(const Dialect& dialect, const CompileSettings& settings) {
  const Strings& command = dialect.compiler().command;
  Strings flags(command.begin() + 1, command.end());
  append(flags, dialect.flags(settings));
  return flags;
}

/// The command by which the scanner asks the real compiler. A forced include's macros would pass for predefined ones.
Strings compiler_to_ask(const Dialect& dialect, const CompileSettings& settings) {
  Strings command = dialect.compiler().command;
  for (const Flag& flag : parse_flags(dialect.flags(settings))) {
    if (!flag.is_forced_include()) {
      append(command, flag.words);
    }
  }
  return command;
}

/// The compiler's own search path, less the folders that `flags` name already.
Strings system_folders(const Compiler& compiler, const Strings& flags, const std::string& clang_headers) {
  // Nor need Clang look for an installation of GCC, which takes it hundreds of tries.
  Strings system = {"-nostdinc", "--gcc-toolchain=/dev/null"};
  const Strings named = folders_searched(flags);
  for (const auto& folder : compiler.include_dirs) {
    if (!contains(named, folder)) {
      append(system, {"-isystem", contains(compiler.builtin_include_dirs, folder) ? clang_headers : folder});
    }
  }
  return system;
}

/// A flag's macro can lead to a header that comes with the compiler alone, as _OPENMP does to omp.h.
Strings compiler_headers_as_last_resort(const Compiler& compiler) {
  Strings flags;
  for (const auto& folder : compiler.builtin_include_dirs) {
    append(flags, {"-idirafter", folder});
  }
  return flags;
}

} // namespace

Command scan_command(Toolchain& toolchain, const Dialect& dialect, const ScanRequest& request) {
  Strings flags = {"--target=" + toolchain.platform().triple()};
  append(flags, shared_flags(all_flags(dialect, request.settings)));
  append(flags, system_folders(dialect.compiler(), flags, request.clang_headers));
  append(flags, compiler_headers_as_last_resort(dialect.compiler()));

  Command command = {.argv = {toolchain.scanner().path, request.source, request.output, Command::depfile},
                     // The compiler's folders already hold what these say.
                     .environment = {{"CPATH", ""}, {"CPLUS_INCLUDE_PATH", ""}, {"C_INCLUDE_PATH", ""}},
                     .reports = Command::Reports::depfile,
                     .search_dirs = folders_searched(flags),
                     .is_shown_on_failure = false};
  command.reports_all_reads = dialect.compiler().fetched.has_value();
  if (toolchain.platform().is_windows() && request.is_prebuilt) {
    command.argv.push_back(fmt::format("--msvc={}-pc-windows-msvc", toolchain.platform().machine()));
  }
  append(command.argv, request.own_files);
  command.argv.emplace_back("--");
  append(command.argv, flags);
  command.argv.emplace_back("--");
  append(command.argv, compiler_to_ask(dialect, request.settings));
  return command;
}

} // namespace orchestrate
