#pragma once

#include "engine/ingredient.hpp"
#include "engine/observer.hpp"

namespace orchestrate {

enum class Language { c, cxx };

/// Commands run in a scratch folder where the project appears under this name, so that they read
/// the same in every checkout.
inline constexpr const char* project_mount = "project";

/// A host compiler as CC or CXX and the flag variables define it.
struct Compiler {
  /// The program and any arguments that its variable gave, without a launcher.
  Strings command;
  /// A leading sccache, ccache or distcc from the variable.
  Strings launcher;
  /// CPPFLAGS and CFLAGS or CXXFLAGS, and LDFLAGS. Relative paths are taken from the project.
  Strings flags;
  Strings link_flags;
  os::Variables environment;

  bool is_clang = false;
  int major_version = 0;
  std::string description;
  /// Where `#include` looks, with the folders that it would use if they existed.
  Strings include_dirs;
  Strings library_dirs;
  /// What the compiler says of itself, the content of every program and library behind it, and
  /// the variables that change its output.
  Ingredients identity;
};

/// `variable` names the compiler, if not CC or CXX.
Compiler probe_compiler(Observer& observer, Language language, const char* variable = nullptr);

/// The content of a program and of the shared libraries that it loads.
void add_program_identity(Observer& observer, const std::string& program, Ingredients& identity);

} // namespace orchestrate
