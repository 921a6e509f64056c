// The command lines of GCC and Clang.

#include "toolchain/dialect.hpp"

#include "toolchain/flags.hpp"
#include "toolchain/link_flags.hpp"
#include "toolchain/survey.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// Compilers record $PWD, if it is true, as their working folder; this name is true everywhere.
constexpr const char* stable_working_folder = Command::working_folder;

/// Sources are compiled with hidden symbols, so what is visible was marked so. These were not marked by their user.
constexpr const char* all_but_unasked_exports = R"({
  local:
    /* Instances of the C++ library's templates, with their tables, type information and static variables. */
    _ZSt*; _ZNS[a-z]*; _ZN[KRO]S[a-z]*; _ZNK[RO]St*; _ZT[ISV]St*; _ZT[ISV]NSt*; _ZZSt*; _ZZNSt*; _ZZNKSt*; _ZGV*St*;
    _ZN9__gnu_cxx*; _ZNK9__gnu_cxx*; _ZT[ISV]N9__gnu_cxx*; _ZT[IS][PF]*;
    /* The operators new and delete. */
    _Zn[wa]*; _Zd[la]*;
    /* What nvcc, the linker and the guard add. lld refuses a plain name that is not defined, but no pattern. */
    __cuda*; __fatbin*; __nv*; __bss_star[t]; _edat[a]; _en[d]; orchestrate_module_ini[t];
};
)";

bool has_word(const Strings& words, const std::string& pattern) {
  return std::ranges::any_of(words, [&](const std::string& word) { return matches(pattern, word); });
}

Strings spell(CompileSettings::Optimisation optimisation, Compiler::Family family) {
  switch (optimisation) {
  case CompileSettings::Optimisation::none: break;
  case CompileSettings::Optimisation::least: return {"-Og"};
  case CompileSettings::Optimisation::light:
    // GCC leaves two cheap passes to -O2: those that make the likely path straight, and a last call a jump.
    return family == Compiler::Family::gcc
               ? Strings{"-O1", "-freorder-blocks-algorithm=stc", "-foptimize-sibling-calls"}
               : Strings{"-O1"};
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

Strings code_flags(const CompileSettings& settings, Compiler::Family family) {
  Strings flags = spell(settings.optimisation, family);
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
  append(flags, code_flags(settings, compiler_.family));
  if (compiler_.platform.is_windows() && compiler_.family == Compiler::Family::clang) {
    // Headers take any Windows compiler for MSVC. Without this, `__declspec(align(8))` would be passed over.
    flags.emplace_back("-fms-extensions");
  }
  for (const IncludeFolder& folder : settings.include_folders) {
    append(flags, spell(folder));
  }
  if (configuration_ == Configuration::release) {
    flags.emplace_back("-DNDEBUG");
  }
  for (const auto& define : settings.defines) {
    flags.push_back("-D" + define);
  }
  for (const auto& name : settings.undefines) {
    flags.push_back("-U" + name);
  }
  append(flags, settings.user_flags);
  if (!settings.first_header.empty()) {
    append(flags, {"-include", settings.first_header});
  }
  if (configuration_ == Configuration::debug) {
    append(flags, {"-O0", "-g"});
  }
  append(flags, compiler_.flags);
  if (compiler_.platform.is_windows()) {
    // With -fno-plt, Clang for ARM64 takes a function's first instructions for its address.
    std::erase(flags, "-fno-plt");
  }
  if (settings.needs_exact_arithmetic) {
    flags.emplace_back("-fno-fast-math");
  }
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
    // Otherwise each user instantiates the header's templates again, as it must with GCC.
    all.emplace_back("-fpch-instantiate-templates");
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
                     .key_option = "-frandom-seed="};
  append(command.search_dirs, compiler_.include_dirs);
  append(command.argv, flags);
  if (compiler_.fetched) {
    // No launcher knows it, and it is linked statically.
    command.reports_all_reads = !survey_command(flags, source).empty();
  } else {
    command.survey = survey_command(command.argv, source);
  }
  Strings for_editors = command.argv;
  append(for_editors, {"-fsyntax-only", source});
  append(command.argv, {"-MD", "-MF", Command::depfile, "-c", source, "-o", output});

  // A fixed seed makes objects repeatable.
  const Digest seed = digest_of(output);
  command.derived_arguments = {"-frandom-seed=" + seed.substr(0, 16)};
  return {.command = std::move(command), .for_editors = std::move(for_editors), .host = &compiler_};
}

bool Dialect::keeps_symbols(const LinkSettings& settings) const {
  const std::string needs_symbols = "-g|-g[1-3]|-ggdb*|-gdwarf*|-fsanitize=*";
  return configuration_ == Configuration::debug || has_word(compiler_.flags, needs_symbols) ||
         has_word(settings.compile_flags, needs_symbols);
}

Strings Dialect::user_link_flags(const LinkSettings& settings) const {
  Strings flags = compiler_.link_flags;
  append(flags, settings.user_flags);
  return flags;
}

Dialect::ExportsFile Dialect::exports_file(const LinkSettings& settings) const {
  // A linker cannot join two such files, so the user's stands alone.
  if (compiler_.platform.is_windows() ||
      has_word(linker_words(user_link_flags(settings)), "--version-script*|-version-script*")) {
    return {};
  }
  switch (settings.exports) {
  case LinkSettings::Exports::module_init: return {.name = "exports.map", .text = "{ global: PyInit_*; local: *; };\n"};
  case LinkSettings::Exports::marked: return {.name = "marked-exports.map", .text = all_but_unasked_exports};
  case LinkSettings::Exports::everything: break;
  }
  return {};
}

Strings Dialect::export_flags(const LinkSettings& settings) const {
  Strings flags;
  const ExportsFile file = exports_file(settings);
  if (!file.text.empty()) {
    flags.push_back("-Wl,--version-script=" + file.name);
  }
  if (settings.exports != LinkSettings::Exports::module_init) {
    flags.emplace_back("-Wl,-Bsymbolic");
  }
  // All of a static library is visible as a rule, so there it is no sign of a wish.
  const bool user_chooses = file.text.empty() || has_word(linker_words(settings.user_flags),
                                                          "--export-dynamic*|-E|--dynamic-list*|--exclude-libs*");
  if (settings.exports == LinkSettings::Exports::marked && !user_chooses) {
    flags.emplace_back("-Wl,--exclude-libs,ALL");
  }
  return flags;
}

/// The user's flags go first, since a flag such as --no-as-needed acts on the libraries that follow it. They may name
/// libraries too, and within a group each library finds what it needs in any other.
Strings Dialect::library_flags(const LinkSettings& settings) const {
  const Strings users = without_group_marks(user_link_flags(settings));
  Strings flags = users;
  for (const LinkItem& item : settings.items) {
    if (item.kind != LinkItem::Kind::folder) {
      flags.push_back(spell(item));
    }
  }
  if (flags.size() > users.size() || !libraries_linked(users).empty() || !files_linked(users).empty()) {
    flags.insert(flags.begin(), "-Wl,--start-group");
    flags.emplace_back("-Wl,--end-group");
  }
  if (has_word(linker_words(users), "*-whole-archive|-Bstatic")) {
    // Left on, these would reach the compiler's own libraries.
    flags.emplace_back("-Wl,--no-whole-archive,-Bdynamic");
  }
  if (!compiler_.platform.is_windows()) {
    for (const SystemService service : settings.services) {
      flags.push_back(spell(service));
    }
  } else if (!compiler_.fetched) {
    // Left on, this reaches the compiler's own libraries, whose DLLs no Python has.
    append(flags, {"-static-libgcc", "-Wl,-Bstatic"});
  }
  return flags;
}

Strings Dialect::format_flags(const LinkSettings& settings) const {
  if (compiler_.platform.is_windows()) {
    Strings flags = {"-Wl,--no-insert-timestamp"};
    if (settings.exports == LinkSettings::Exports::everything) {
      flags.emplace_back("-Wl,--export-all-symbols");
    }
    return flags;
  }
  Strings flags = {"-Wl,-z,noexecstack"};
  append(flags, export_flags(settings));
  if (!settings.soname.empty()) {
    append(flags, {"-Xlinker", "-soname=" + settings.soname});
  }
  return flags;
}

Command Dialect::link(const LinkSettings& settings, const Strings& objects, const std::string& output,
                      const LibraryFinder& find_library) const {
  Strings argv = compiler_.fetched ? Strings() : compiler_.command;
  append(argv, {"-shared", "-o", output, "-Wl,--trace", "-Wl,--as-needed", "-Wl,--gc-sections"});
  append(argv, format_flags(settings));
  if (!keeps_symbols(settings)) {
    argv.emplace_back("-s");
  }
  append(argv, objects);

  // The project's folders go before those of any flag, which may hold another copy of its libraries.
  Strings requested;
  for (const LinkItem& item : settings.items) {
    if (item.kind == LinkItem::Kind::folder) {
      requested.push_back(spell(item));
    }
  }
  // A DLL cannot hold them; see rules/dll_search.hpp.
  for (const RunPath& run_path : compiler_.platform.is_windows() ? std::vector<RunPath>() : settings.run_paths) {
    append(requested, spell(run_path));
  }
  append(requested, needed_at_link(settings.compile_flags));
  append(requested, compiler_.flags);
  append(requested, library_flags(settings));
  append(argv, requested);

  Strings search_dirs = folders_searched(requested);
  append(search_dirs, compiler_.library_dirs);
  argv = without_process_wide_arithmetic(argv);
  return {.argv = compiler_.fetched ? lld_command(compiler_, argv, find_library) : argv,
          .environment = compiler_.environment,
          .reports = Command::Reports::linker_trace,
          .search_dirs = std::move(search_dirs),
          .reports_all_reads = compiler_.fetched.has_value()};
}

} // namespace orchestrate
