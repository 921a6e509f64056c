#pragma once

#include "engine/ingredient.hpp"
#include "support/os/process.hpp"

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

  Family family = Family::gcc;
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

/// The compiler that CC or CXX names, or else `cc` or `c++`.
Compiler probe_compiler(Observer& observer, Language language);
/// The same for another variable.
Compiler probe_compiler(Observer& observer, Language language, const char* variable);

/// The flags such as -march=native that stand anywhere within these words, or in the response files that they name.
Strings native_flags_in(Observer& observer, const Strings& words);
/// What the compiler makes of those flags here. Every build asks again, since folders move between machines.
Ingredient resolve_native_flags(Observer& observer, const Compiler& compiler, const Strings& flags);

} // namespace orchestrate
