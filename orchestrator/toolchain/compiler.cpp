// Probes GCC or Clang: what really runs behind its name, and where it looks for headers and libraries.

#include "toolchain/compiler.hpp"

#include "support/error.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/program_identity.hpp"

#include <array>

namespace orchestrate {
namespace {

constexpr std::array search_path_variables = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                                              "COMPILER_PATH"};
constexpr std::array other_variables = {"GCC_EXEC_PREFIX", "LD_RUN_PATH", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS",
                                        "GCC_COMPARE_DEBUG"};
constexpr std::array launcher_names = {"sccache", "ccache", "distcc", "icecc"};

bool is_launcher(const fs::path& program) { return contains(launcher_names, program.filename().string()); }

/// A launcher can pose as a compiler through a link, as in /usr/lib/ccache. It then runs the next program of that
/// name in PATH, which this returns.
std::string program_behind_launcher(Observer& observer, const std::string& name) {
  for (const fs::path folder : split(observer.variable("PATH"), ":")) {
    std::string candidate = observer.find_program(folder / name);
    if (!candidate.empty() && !is_launcher(observer.real_path(candidate))) {
      return candidate;
    }
  }
  return {};
}

/// Sets `command` and `launcher`, and returns the path of the program.
std::string find_command(Observer& observer, const char* variable, Compiler& compiler) {
  Strings& command = compiler.command;
  if (command.empty()) {
    command = split_words(observer.variable(variable));
  }
  while (!command.empty() && is_launcher(command[0])) {
    compiler.launcher.push_back(command[0]);
    command.erase(command.begin());
  }
  if (command.empty()) {
    command = {compiler.language == Language::cxx ? "c++" : "cc"};
  }
  // NVCC_CCBIN may name the compiler's folder.
  if (command[0].starts_with('/') && observer.is_directory(command[0])) {
    command[0] += "/g++";
  }
  std::string program = observer.find_program(command[0]);
  if (const std::string real = observer.real_path(program); is_launcher(real)) {
    if (compiler.launcher.empty()) {
      compiler.launcher = {real};
    }
    program = program_behind_launcher(observer, fs::path(command[0]).filename());
    if (!program.empty()) {
      command[0] = program;
    }
  }
  if (program.empty()) {
    throw Error("cannot find the compiler '{}'; install GCC or Clang (g++ on Debian and Ubuntu, gcc-c++ on Fedora), "
                "or set {}",
                command[0], variable);
  }
  // A relative path would lead nowhere from a scratch folder.
  if (command[0].find('/') != std::string::npos) {
    command[0] = program;
  }
  return program;
}

void read_variables(Observer& observer, Compiler& compiler) {
  const auto value_of = [&](const char* name) {
    std::string own = observer.variable(compiler.platform.own_variable(name).c_str());
    return own.empty() && compiler.takes_plain_variables ? observer.variable(name) : own;
  };
  const auto flags_in = [&](const char* name) { return with_paths_from(project_mount, split_words(value_of(name))); };
  compiler.flags = flags_in("CPPFLAGS");
  append(compiler.flags, flags_in(compiler.language == Language::cxx ? "CXXFLAGS" : "CFLAGS"));
  compiler.link_flags = flags_in("LDFLAGS");

  for (const char* name : search_path_variables) {
    Strings folders;
    for (const auto& folder : split(value_of(name), ":")) {
      folders.push_back(fs::path(project_mount) / folder);
    }
    // An empty value hides the one that is meant for this machine.
    if (!folders.empty() || !compiler.takes_plain_variables) {
      compiler.environment[name] = join(folders, ":");
    }
    compiler.identity.push_back(Ingredient::variable(name, join(folders, ":")));
  }
  for (const char* name : other_variables) {
    compiler.identity.push_back(Ingredient::variable(name, observer.variable(name)));
  }
  // It picks the compiler's own libraries, whose content is keyed.
  observer.variable("LD_LIBRARY_PATH");
}

/// A question goes without the flags that name files, which exist only in a scratch folder.
Strings question(Strings command, const Strings& flags, const Strings& words) {
  for (const Flag& flag : parse_flags(flags)) {
    if (!flag.is_forced_include()) {
      append(command, flag.words);
    }
  }
  append(command, words);
  return command;
}

/// The words that preprocess an empty source.
Strings on_empty_source(const char* option, Language language) {
  return {option, "-E", "-x", language == Language::cxx ? "c++" : "c", "/dev/null"};
}

os::Outcome ask(const Strings& argv, os::Variables environment = {}) {
  environment["LC_ALL"] = "C";
  os::Outcome outcome = os::run({.argv = argv, .directory = "/", .environment = environment});
  if (!outcome.succeeded()) {
    throw Error("the compiler does not work: it {}. Check CC, CXX and the flag variables.\n$ {}\n{}",
                outcome.describe(), display_command(argv), trim(outcome.out + outcome.err));
  }
  return outcome;
}

/// Reads the answer to `-###`. Returns the real paths of the programs that it names, the compiler's own first.
Strings read_self_report(Observer& observer, const std::string& report, Compiler& compiler) {
  constexpr std::string_view version_word = " version ";
  constexpr std::string_view target_word = "Target: ";
  Strings programs;
  for (const auto& line : split(report, "\n")) {
    const size_t version = line.find(version_word);
    const std::string name = version == std::string::npos ? "" : line.substr(0, version);
    if (line.starts_with(target_word)) {
      compiler.triple = line.substr(target_word.size());
    } else if (line.starts_with("COLLECT_GCC=")) {
      programs.push_back(line.substr(line.find('=') + 1));
    } else if (line.starts_with(" /") || line.starts_with(" \"")) {
      programs.push_back(split_words(line).front());
    } else if (name == "gcc" || name.ends_with("clang")) {
      compiler.family = name == "gcc" ? Compiler::Family::gcc : Compiler::Family::clang;
      compiler.major_version = static_cast<int>(std::strtol(&line[version + version_word.size()], nullptr, 10));
      compiler.description = trim(line);
    }
  }
  for (auto& program : programs) {
    program = observer.real_path(observer.find_program(program));
  }
  return programs;
}

void identify(Observer& observer, const std::string& program, const char* variable, Compiler& compiler) {
  // `-###` compiles nothing, and shows what really runs behind any wrapper.
  const Strings self_query = question(compiler.command, compiler.flags, on_empty_source("-###", compiler.language));
  const os::Outcome self = ask(self_query);
  Strings programs = read_self_report(observer, self.err, compiler);
  if (compiler.description.empty()) {
    throw Error("'{}' is neither GCC nor Clang; set {} to one of those", join(compiler.command, " "), variable);
  }

  if (const std::string named = observer.real_path(program); !contains(programs, named)) {
    // It is a wrapper, whose own bytes do not say what it will run next time.
    observer.remember_output(self_query, "/", self);
    programs.push_back(named);
  }

  // The fetched one is its own assembler and linker.
  for (const auto& query : compiler.fetched ? Strings() : Strings{"-print-prog-name=as", "-print-prog-name=ld"}) {
    Strings argv = question(compiler.command, compiler.flags, {query});
    for (const auto& flag : compiler.link_flags) {
      if (flag.starts_with("-fuse-ld=")) {
        argv.push_back(flag);
      }
    }
    programs.push_back(observer.real_path(observer.find_program(trim(ask(argv).out))));
  }
  compiler.identity.push_back(Ingredient::setting("compiler", compiler.description));
  compiler.identity.push_back(Ingredient::setting("compiler settings", digest_of(self.err)));
  for (const auto& behind : programs) {
    add_program_identity(observer, behind, compiler.identity);
  }
}

void find_include_dirs(Observer& observer, Compiler& compiler) {
  constexpr std::string_view absent = "ignoring nonexistent directory \"";
  const Strings query = question(compiler.command, compiler.flags, on_empty_source("-v", compiler.language));
  bool is_in_list = false;
  for (const auto& line : split(ask(query, compiler.environment).err, "\n")) {
    if (line.starts_with(absent)) {
      append_unique(compiler.include_dirs, line.substr(absent.size(), line.size() - absent.size() - 1));
    } else if (is_in_list && line.starts_with(' ')) {
      append_unique(compiler.include_dirs, line.substr(1));
    } else {
      is_in_list = line.ends_with("search starts here:");
    }
  }
  for (const auto& folder : compiler.include_dirs) {
    // MinGW's C library has a stdarg.h too.
    if (folder.starts_with('/') && observer.is_file(folder + "/stdarg.h") && !observer.is_file(folder + "/stdio.h")) {
      compiler.builtin_include_dirs.push_back(folder);
    }
  }
}

void find_library_dirs(Compiler& compiler) {
  if (compiler.fetched) {
    compiler.library_dirs = {compiler.fetched->library_folder()};
  } else {
    const Strings query = question(compiler.command, compiler.flags, {"-print-search-dirs"});
    for (const auto& line : split(ask(query, compiler.environment).out, "\n")) {
      if (line.starts_with("libraries: =")) {
        compiler.library_dirs = split(line.substr(line.find('=') + 1), ":");
      }
    }
  }
  for (const Flag& flag : parse_flags(compiler.link_flags)) {
    if (flag.option == "-L") {
      compiler.library_dirs.push_back(flag.value);
    }
  }
}

} // namespace

Compiler probe_compiler(Observer& observer, const CompilerSource& source) {
  const char* const variable = source.variable.c_str();
  Compiler compiler = {.language = source.language,
                       .command = source.command,
                       .platform = source.platform,
                       .takes_plain_variables = source.takes_plain_variables,
                       .fetched = source.fetched};
  if (source.fetched) {
    const fs::path configuration = source.fetched->folder / (source.language == Language::cxx ? "c++.cfg" : "c.cfg");
    observer.digest(configuration);
    compiler.command = {source.fetched->zig, "clang", "--config=" + configuration.string()};
    if (source.language == Language::cxx) {
      compiler.command.emplace_back("--driver-mode=g++");
    }
  }
  const std::string program = find_command(observer, variable, compiler);
  read_variables(observer, compiler);
  identify(observer, program, variable, compiler);
  find_include_dirs(observer, compiler);
  find_library_dirs(compiler);
  return compiler;
}

std::string triple_of_compiler_in(Observer& observer, const char* variable) {
  Compiler compiler;
  observer.digest(find_command(observer, variable, compiler));
  return trim(ask(question(compiler.command, {}, {"-dumpmachine"})).out);
}

Strings dlltool_of(Observer& observer, const Compiler& compiler) {
  Strings command = {compiler.fetched ? compiler.fetched->zig : "", "dlltool"};
  if (!compiler.fetched) {
    const std::string name = trim(ask(question(compiler.command, {}, {"-print-prog-name=dlltool"})).out);
    command = {observer.find_program(name)};
  }
  if (command[0].empty()) {
    throw Error("'{}' has no dlltool; install the binutils that go with it, or use the fetched compiler",
                join(compiler.command, " "));
  }
  append(command, {"-m", compiler.platform.machine() == "x86_64" ? "i386:x86-64" : "arm64"});
  return command;
}

Strings native_flags_in(Observer& observer, const Strings& words) {
  Strings flags;
  Strings response_files;
  // It grows as response files are read.
  Strings texts = words;
  for (size_t i = 0; i < texts.size(); ++i) {
    for (const char* flag : {"-march=native", "-mcpu=native", "-mtune=native"}) {
      if (texts[i].find(flag) != std::string::npos) {
        append_unique(flags, flag);
      }
    }
    if (const size_t at = texts[i].find("@/"); at != std::string::npos) {
      if (const std::string file = texts[i].substr(at + 1); !contains(response_files, file)) {
        response_files.push_back(file);
        append(texts, split(observer.read(file).value_or(""), "\r\n"));
      }
    }
  }
  return flags;
}

Ingredient resolve_native_flags(Observer& observer, const Compiler& compiler, const Strings& flags) {
  const Strings query = question(compiler.command, flags, on_empty_source("-###", compiler.language));
  // If the compiler refuses a flag, the compile itself will say so.
  const os::Outcome answer = os::run({.argv = query, .directory = "/", .environment = {{"LC_ALL", "C"}}});
  observer.remember_output(query, "/", answer);
  return Ingredient::setting("the meaning of " + join(flags, " "), digest_of(answer.err));
}

} // namespace orchestrate
