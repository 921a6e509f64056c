#pragma once

#include "engine/ingredient.hpp"
#include "support/os/process.hpp"
#include "toolchain/cross_compiler.hpp"

/// Finds a host compiler, and asks it about itself.
namespace orchestrate {

class Observer;

enum class Language { c, cxx };

/// Commands run in a scratch folder where the project appears under this name, so that they read
/// the same in every checkout.
inline constexpr const char* project_mount = "project";

/// A host compiler as CC or CXX and the flag variables define it.
struct Compiler {
  enum class Family { gcc, clang };

  Language language = Language::cxx;
  /// The program and any arguments that its variable gave, without a launcher.
  Strings command;
  /// A leading sccache, ccache or distcc from the variable.
  Strings launcher;
  /// CPPFLAGS and CFLAGS or CXXFLAGS, and LDFLAGS. Relative paths are taken from the project.
  Strings flags;
  Strings link_flags;
  /// The search path variables that are set, with their relative paths taken from the project too.
  os::Variables environment;

  Platform platform = Platform::native();
  /// As in CompilerSource.
  bool takes_plain_variables = true;
  std::optional<CrossCompiler> fetched;

  Family family = Family::gcc;
  /// What it says that it builds for.
  std::string triple;
  int major_version = 0;
  /// The line in which it states its version.
  std::string description;
  /// Where `#include` looks, with the folders that it would use if they existed.
  Strings include_dirs;
  /// Those of them that hold its own headers, such as stdarg.h, which suit no other compiler.
  Strings builtin_include_dirs;
  Strings library_dirs;
  /// What the compiler says of itself, the content of every program and library behind it, and
  /// the variables that change its output.
  Ingredients identity;
};

/// Where a compiler and its flags come from; see compiler_choice.hpp.
struct CompilerSource {
  Language language = Language::cxx;
  /// It names the program, which is `cc` or `c++` if it is empty.
  std::string variable;
  Platform platform = Platform::native();
  /// Whether CXXFLAGS, CPATH and their kin apply. The platform's own forms of them, where set, go before them.
  bool takes_plain_variables = true;
  /// Either of these takes the place of the variable.
  Strings command;
  std::optional<CrossCompiler> fetched;
};

Compiler probe_compiler(Observer& observer, const CompilerSource& source);

/// What the compiler that a variable names builds for.
std::string triple_of_compiler_in(Observer& observer, const char* variable);

/// The command that turns a module definition into an import library for Windows.
Strings dlltool_of(Observer& observer, const Compiler& compiler);

/// The flags such as -march=native that stand anywhere within these words, or in the response files that they name.
Strings native_flags_in(Observer& observer, const Strings& words);
/// What the compiler makes of those flags here. Every build asks again, since folders move between machines.
Ingredient resolve_native_flags(Observer& observer, const Compiler& compiler, const Strings& flags);

} // namespace orchestrate
