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
    } else if (flag.option == "-fno-exceptions") {
      // The flag itself would refuse a `throw` in an inline function, which matters only if that is ever compiled.
      append(shared, {"-U__EXCEPTIONS", "-U__cpp_exceptions"});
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

/// The -U and -D flags that stand for the user's other flags, and for whatever a wrapper adds.
Strings macros_of_other_flags(Toolchain& toolchain, const Dialect& dialect, CompileSettings settings) {
  const Compiler& compiler = dialect.compiler();
  const std::vector<Flag> users = parse_flags(compiler.flags);
  if (compiler.command == compiler.bare_command && std::all_of(users.begin(), users.end(), is_shared_with_libclang)) {
    return {};
  }
  // Folders define no macro, and without them every library asks the same two questions.
  settings.include_folders.clear();
  const auto& with = toolchain.predefined_macros(compiler.command, dialect.flags(settings));
  const auto& without = toolchain.predefined_macros(compiler.bare_command, shared_flags(all_flags(dialect, settings)));

  Strings flags;
  for (const auto& [name, definition] : without) {
    if (const auto kept = with.find(name); kept == with.end() || kept->second != definition) {
      flags.push_back("-U" + name);
    }
  }
  for (const auto& [name, definition] : with) {
    if (const auto before = without.find(name); before == without.end() || before->second != definition) {
      const size_t space = std::min(definition.find(' '), definition.size());
      flags.push_back("-D" + name + definition.substr(0, space) + "=" + trim(definition.substr(space)));
    }
  }
  return flags;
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
  // GCC's headers give this attribute arguments, which Clang refuses.
  Strings flags = {"-D__malloc__(...)="};
  for (const auto& folder : compiler.builtin_include_dirs) {
    append(flags, {"-idirafter", folder});
  }
  return flags;
}

} // namespace

Command scan_command(Toolchain& toolchain, const Dialect& dialect, const ScanRequest& request) {
  Strings flags = {"--target=" + toolchain.platform().triple(), "-w", "-fretain-comments-from-system-headers"};
  append(flags, shared_flags(all_flags(dialect, request.settings)));
  append(flags, system_folders(dialect.compiler(), flags, request.clang_headers));
  if (const Strings macros = macros_of_other_flags(toolchain, dialect, request.settings); !macros.empty()) {
    append(flags, macros);
    append(flags, compiler_headers_as_last_resort(dialect.compiler()));
  }

  Command command = {.argv = {toolchain.scanner().path, request.source, request.output, Command::depfile},
                     // The compiler's folders already hold what these say.
                     .environment = {{"CPATH", ""}, {"CPLUS_INCLUDE_PATH", ""}},
                     .reports = Command::Reports::depfile,
                     .search_dirs = folders_searched(flags),
                     .is_shown_on_failure = false};
  append(command.argv, request.own_files);
  command.argv.emplace_back("--");
  append(command.argv, flags);
  return command;
}

} // namespace orchestrate
