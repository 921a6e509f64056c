// The command lines of GCC and Clang.

#include "toolchain/dialect.hpp"

#include "toolchain/flags.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// Compilers record $PWD, if it is true, as their working folder; this name is true everywhere.
constexpr const char* stable_working_folder = "/proc/self/cwd";

Strings spell(CompileSettings::Optimisation optimisation) {
  switch (optimisation) {
  case CompileSettings::Optimisation::none: break;
  case CompileSettings::Optimisation::least: return {"-Og"};
  case CompileSettings::Optimisation::light: return {"-O1"};
  case CompileSettings::Optimisation::full: return {"-O2"};
  }
  return {};
}

Strings spell(const IncludeFolder& folder) {
  switch (folder.use) {
  case IncludeFolder::Use::any: break;
  case IncludeFolder::Use::quoted_only: return {"-iquote", folder.path};
  case IncludeFolder::Use::after_system: return {"-idirafter" + folder.path};
  }
  return {"-I" + folder.path};
}

std::string spell(const LinkItem& item) {
  switch (item.kind) {
  case LinkItem::Kind::folder: return "-L" + item.text;
  case LinkItem::Kind::name: return "-l" + item.text;
  case LinkItem::Kind::file_name: return "-l:" + item.text;
  case LinkItem::Kind::path: break;
  }
  return item.text;
}

Strings spell(const RunPath& run_path) {
  const std::string start = run_path.start == RunPath::Start::own_folder ? "$ORIGIN/" : "";
  // -Wl would split the path at its commas.
  return {"-Xlinker", "-rpath", "-Xlinker", start + run_path.path};
}

std::string spell(SystemService service) {
  switch (service) {
  case SystemService::clocks: return "-lrt";
  case SystemService::threads: return "-lpthread";
  case SystemService::dynamic_loading: break;
  }
  return "-ldl";
}

Strings code_flags(const CompileSettings& settings) {
  Strings flags = spell(settings.optimisation);
  if (settings.hides_symbols) {
    flags.emplace_back("-fvisibility=hidden");
  }
  if (!settings.has_exceptions) {
    flags.emplace_back("-fno-exceptions");
  }
  if (!settings.has_cxx_library) {
    append(flags, {"-nostdinc++", "-fno-rtti"});
  }
  if (settings.binds_eagerly) {
    flags.emplace_back("-fno-plt");
  }
  if (settings.is_generated) {
    // Its tables make for long assembly, which is quicker piped than written.
    append(flags, {"-w", "-pipe"});
  }
  return flags;
}

} // namespace

Strings Dialect::flags(const CompileSettings& settings) const {
  Strings flags = {"-fPIC", compiler_.language == Language::cxx ? "-std=c++17" : "-std=gnu11"};
  append(flags, code_flags(settings));
  for (const IncludeFolder& folder : settings.include_folders) {
    append(flags, spell(folder));
  }
  for (const auto& define : settings.defines) {
    flags.push_back("-D" + define);
  }
  append(flags, settings.user_flags);
  if (!settings.first_header.empty()) {
    append(flags, {"-include", settings.first_header});
  }
  if (configuration_ == Configuration::debug) {
    append(flags, {"-O0", "-g"});
  } else {
    flags.emplace_back("-DNDEBUG");
  }
  append(flags, compiler_.flags);
  // No path of the scratch folder gets into an object.
  flags.push_back(fmt::format("-fdebug-prefix-map={}=.", stable_working_folder));
  flags.push_back(fmt::format("-ffile-prefix-map={}/=", project_mount));
  return flags;
}

os::Variables Dialect::environment() const {
  os::Variables variables = compiler_.environment;
  variables["PWD"] = stable_working_folder;
  return variables;
}

CompileCommands Dialect::compile(const CompileSettings& settings, const std::string& source,
                                 const std::string& object) const {
  return compile_with(flags(settings), source, object);
}

std::string Dialect::precompiled_file(const std::string& header) const {
  return header + (compiler_.family == Compiler::Family::clang ? ".pch" : ".gch");
}

CompileCommands Dialect::precompile(const CompileSettings& settings, const std::string& header) const {
  Strings all = flags(settings);
  if (compiler_.family == Compiler::Family::clang) {
    // Each scratch folder gets its files anew, and so with new times.
    append(all, {"-Xclang", "-fno-pch-timestamp"});
  }
  append(all, {"-x", "c++-header"});
  return compile_with(all, header, precompiled_file(header));
}

CompileCommands Dialect::compile_with(const Strings& flags, const std::string& source,
                                      const std::string& output) const {
  Command command = {.argv = compiler_.command,
                     .environment = environment(),
                     .reports = Command::Reports::depfile,
                     .search_dirs = folders_searched(flags),
                     .takes_launcher = true};
  append(command.search_dirs, compiler_.include_dirs);
  append(command.argv, flags);
  Strings for_editors = command.argv;
  append(for_editors, {"-fsyntax-only", source});
  append(command.argv, {"-MD", "-MF", Command::depfile, "-c", source, "-o", output});

  // A fixed seed makes objects repeatable. Launchers hash it too, so with the compiler's identity in it they also
  // notice a compiler whose parts were replaced.
  const Digest seed = digest_of_fields({output, digest_of_ingredients(compiler_.identity)});
  command.derived_arguments = {"-frandom-seed=" + seed.substr(0, 16)};
  return {.command = std::move(command), .for_editors = std::move(for_editors)};
}

bool Dialect::keeps_symbols() const {
  const auto needs_symbols = [](const std::string& flag) { return matches("-g|-g[1-3]|-ggdb*|-fsanitize=*", flag); };
  return configuration_ == Configuration::debug ||
         std::any_of(compiler_.flags.begin(), compiler_.flags.end(), needs_symbols);
}

Command Dialect::link(const LinkSettings& settings, const Strings& objects, const std::string& output) const {
  Strings argv = compiler_.command;
  append(argv, {"-shared", "-o", output, "-Wl,--trace", "-Wl,--as-needed", "-Wl,--gc-sections", "-Wl,-z,noexecstack"});
  if (settings.exports == LinkSettings::Exports::module_init) {
    argv.push_back(fmt::format("-Wl,--version-script={}", exports_file));
  } else {
    argv.emplace_back("-Wl,-Bsymbolic");
  }
  if (!keeps_symbols()) {
    argv.emplace_back("-s");
  }
  append(argv, objects);
  append(argv, compiler_.flags);
  append(argv, compiler_.link_flags);

  Strings requested;
  for (const LinkItem& item : settings.items) {
    requested.push_back(spell(item));
  }
  for (const RunPath& run_path : settings.run_paths) {
    append(requested, spell(run_path));
  }
  for (const SystemService service : settings.services) {
    requested.push_back(spell(service));
  }
  append(requested, settings.user_flags);
  append(argv, requested);

  Strings search_dirs = folders_searched(requested);
  append(search_dirs, compiler_.library_dirs);
  return {.argv = std::move(argv),
          .environment = compiler_.environment,
          .reports = Command::Reports::linker_trace,
          .search_dirs = std::move(search_dirs)};
}

} // namespace orchestrate
