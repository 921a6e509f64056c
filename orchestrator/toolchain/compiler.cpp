#include "toolchain/compiler.hpp"

#include "support/error.hpp"

#include <array>
#include <fstream>

namespace orchestrate {
namespace {

constexpr std::array search_path_variables = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                                              "COMPILER_PATH"};
constexpr std::array other_variables = {"GCC_EXEC_PREFIX", "LD_RUN_PATH", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS",
                                        "GCC_COMPARE_DEBUG"};
constexpr std::array launcher_names = {"sccache", "ccache", "distcc", "icecc"};
constexpr std::array<std::string_view, 9> path_options = {"-isystem",   "-iquote", "-idirafter", "-include", "-imacros",
                                                          "--sysroot=", "-I",      "-L",         "-B"};

std::string from_project(const std::string& path) {
  return path.starts_with('/') ? path : fmt::format("{}/{}", project_mount, path);
}

Strings flags_from(Observer& observer, const char* variable) {
  Strings flags = split_words(observer.variable(variable));
  for (size_t i = 0; i < flags.size(); ++i) {
    const auto* const option =
        std::ranges::find_if(path_options, [&](auto name) { return flags[i].starts_with(name); });
    if (option == path_options.end()) {
      continue;
    }
    if (flags[i] != *option) {
      flags[i] = std::string(*option) + from_project(flags[i].substr(option->size()));
    } else if (++i < flags.size()) {
      flags[i] = from_project(flags[i]);
    }
  }
  return flags;
}

void read_environment(Observer& observer, Compiler& compiler) {
  for (const char* name : search_path_variables) {
    Strings folders = split(observer.variable(name), ":");
    std::ranges::transform(folders, folders.begin(), from_project);
    if (!folders.empty()) {
      compiler.environment[name] = join(folders, ":");
    }
    compiler.identity.push_back({fmt::format("variable {}", name), join(folders, ":")});
  }
  for (const char* name : other_variables) {
    compiler.identity.push_back({fmt::format("variable {}", name), observer.variable(name)});
  }
  // It picks the compiler's own libraries, whose content is keyed.
  observer.variable("LD_LIBRARY_PATH");
}

/// The flags without those that name files, which exist only in a scratch folder.
Strings probe_command(const Compiler& compiler, const Strings& question) {
  Strings argv = compiler.command;
  for (size_t i = 0; i < compiler.flags.size(); ++i) {
    if (compiler.flags[i] == "-include" || compiler.flags[i] == "-imacros") {
      ++i;
    } else {
      argv.push_back(compiler.flags[i]);
    }
  }
  append(argv, question);
  return argv;
}

os::Outcome ask(const Strings& argv, os::Variables environment = {}) {
  environment["LC_ALL"] = "C";
  os::Outcome outcome = os::run({argv, "/", environment});
  if (!outcome.succeeded()) {
    throw Error("the compiler does not work: it {}. Check CC, CXX and the flag variables.\n$ {}\n{}",
                outcome.describe(), display_command(argv), trim(outcome.out + outcome.err));
  }
  return outcome;
}

Strings parse_include_dirs(const std::string& report) {
  constexpr std::string_view absent = "ignoring nonexistent directory \"";
  Strings folders;
  bool listing = false;
  for (const auto& line : split(report, "\n")) {
    if (line.starts_with(absent)) {
      append_unique(folders, line.substr(absent.size(), line.size() - absent.size() - 1));
    } else if (listing && line.starts_with(' ')) {
      append_unique(folders, line.substr(1));
    } else {
      listing = line.ends_with("search starts here:");
    }
  }
  return folders;
}

/// Reads the answer to `-###`, and returns the programs that it names.
Strings parse_self_report(Observer& observer, const std::string& report, Compiler& compiler) {
  Strings programs;
  for (const auto& line : split(report, "\n")) {
    const size_t version = line.find(" version ");
    if (line.starts_with("COLLECT_GCC=")) {
      programs.push_back(line.substr(line.find('=') + 1));
    } else if (line.starts_with(" /") || line.starts_with(" \"")) {
      programs.push_back(split_words(line).front());
    } else if (line.starts_with("gcc version ") ||
               (version != std::string::npos && line.substr(0, version).ends_with("clang"))) {
      compiler.is_clang = !line.starts_with("gcc");
      compiler.major_version = static_cast<int>(std::strtol(line.c_str() + version + 9, nullptr, 10));
      compiler.description = trim(line);
    }
  }
  for (auto& program : programs) {
    program = observer.real_path(observer.find_program(program));
  }
  return programs;
}

} // namespace

void add_program_identity(Observer& observer, const std::string& program, Ingredients& identity) {
  if (program.empty()) {
    return;
  }
  Strings files = {program};
  std::string magic(4, '\0');
  std::ifstream(program).read(magic.data(), 4);
  if (magic == "\177ELF") {
    append(files, os::shared_libraries(program));
  }
  for (const auto& file : files) {
    Ingredient ingredient = {"program " + fs::path(file).filename().string(), observer.digest(file), file};
    const auto same = [&](const Ingredient& known) {
      return known.label == ingredient.label && known.value == ingredient.value;
    };
    if (std::ranges::none_of(identity, same)) {
      identity.push_back(std::move(ingredient));
    }
  }
}

Compiler probe_compiler(Observer& observer, Language language, const char* variable) {
  const bool cxx = language == Language::cxx;
  variable = variable ? variable : cxx ? "CXX" : "CC";
  Compiler compiler;
  compiler.command = split_words(observer.variable(variable));
  while (!compiler.command.empty() && contains(launcher_names, fs::path(compiler.command[0]).filename().string())) {
    compiler.launcher.push_back(compiler.command[0]);
    compiler.command.erase(compiler.command.begin());
  }
  if (compiler.command.empty()) {
    compiler.command = {cxx ? "c++" : "cc"};
  }
  // NVCC_CCBIN may name the compiler's folder.
  if (compiler.command[0].starts_with('/') && observer.is_directory(compiler.command[0])) {
    compiler.command[0] += "/g++";
  }
  const std::string program = observer.find_program(compiler.command[0]);
  if (program.empty()) {
    throw Error("cannot find the compiler '{}'; install GCC or Clang (g++ on Debian and Ubuntu, gcc-c++ on Fedora), "
                "or set {}",
                compiler.command[0], variable);
  }
  if (compiler.command[0].find('/') != std::string::npos) {
    compiler.command[0] = program;
  }
  compiler.flags = flags_from(observer, "CPPFLAGS");
  append(compiler.flags, flags_from(observer, cxx ? "CXXFLAGS" : "CFLAGS"));
  compiler.link_flags = flags_from(observer, "LDFLAGS");
  read_environment(observer, compiler);

  // `-###` compiles nothing, and shows what really runs behind any wrapper.
  const Strings self_query = probe_command(compiler, {"-###", "-E", "-x", cxx ? "c++" : "c", "/dev/null"});
  const os::Outcome self = ask(self_query);
  Strings programs = parse_self_report(observer, self.err, compiler);
  if (compiler.description.empty()) {
    throw Error("'{}' is neither GCC nor Clang; set {} to one of those", join(compiler.command, " "), variable);
  }
  if (!contains(programs, observer.real_path(program))) {
    observer.remember_output(self_query, "/", self);
    programs.push_back(observer.real_path(program));
  }
  for (const char* tool : {"-print-prog-name=as", "-print-prog-name=ld"}) {
    Strings argv = probe_command(compiler, {tool});
    std::ranges::copy_if(compiler.link_flags, std::back_inserter(argv),
                         [](auto& flag) { return flag.starts_with("-fuse-ld="); });
    programs.push_back(observer.real_path(observer.find_program(trim(ask(argv).out))));
  }
  compiler.identity.push_back({"compiler", compiler.description});
  compiler.identity.push_back({"compiler settings", digest_of(self.err)});
  for (const auto& behind : programs) {
    add_program_identity(observer, behind, compiler.identity);
  }

  compiler.include_dirs = parse_include_dirs(
      ask(probe_command(compiler, {"-v", "-E", "-x", cxx ? "c++" : "c", "/dev/null"}), compiler.environment).err);
  for (const auto& line : split(ask(probe_command(compiler, {"-print-search-dirs"}), compiler.environment).out, "\n")) {
    if (line.starts_with("libraries: =")) {
      compiler.library_dirs = split(line.substr(line.find('=') + 1), ":");
    }
  }
  for (size_t i = 0; i < compiler.link_flags.size(); ++i) {
    const std::string& flag = compiler.link_flags[i];
    if (flag.starts_with("-L")) {
      compiler.library_dirs.push_back(flag == "-L" && i + 1 < compiler.link_flags.size() ? compiler.link_flags[i + 1]
                                                                                         : flag.substr(2));
    }
  }
  return compiler;
}

} // namespace orchestrate
