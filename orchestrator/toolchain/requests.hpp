#pragma once

#include "support/text.hpp"

/// What rules ask of a compiler and a linker, in terms that belong to no compiler. A Dialect spells them.
/// Paths are as commands see them.
namespace orchestrate {

enum class Configuration {
  release,
  debug, ///< unoptimised, with symbols and assertions
};

/// Where a build will be imported.
enum class Destination {
  this_machine,
  wheel, ///< anywhere, so it holds no path of this machine
};

struct IncludeFolder {
  enum class Use {
    any,          ///< for both forms of `#include`
    quoted_only,  ///< for `#include "..."`, so that a file called `version` or `memory` shadows nothing
    after_system, ///< for what no other folder has
  };
  std::string path;
  Use use = Use::any;

  bool operator==(const IncludeFolder&) const = default;
};

/// How a source is read and compiled.
struct CompileSettings {
  /// In a release build.
  enum class Optimisation { none, least, light, full };

  Optimisation optimisation = Optimisation::none;
  /// In the order of the search.
  std::vector<IncludeFolder> include_folders;
  /// "NAME" or "NAME=value".
  Strings defines;
  /// Macros to remove again, those of the configuration included.
  Strings undefines;
  bool hides_symbols = true;
  bool has_exceptions = true;
  /// Without the C++ library there is no type information either.
  bool has_cxx_library = true;
  /// Calls into other shared objects skip the lazy-binding table, which saves a jump in each.
  bool binds_eagerly = false;
  /// Nobody can act on the warnings of generated code.
  bool is_generated = false;
  /// The code tells NaN and infinity from numbers, whatever the user's flags allow the compiler to assume.
  bool needs_exact_arithmetic = false;
  /// A header to read before the source. A precompiled form that lies beside it is used.
  std::string first_header;
  /// From the manifest. They come after all of the above, and so can override it.
  Strings user_flags;
};

/// One place where the linker looks, or one thing that it looks for. The first folder or library to have a name
/// wins, but a library may need one that comes before it.
struct LinkItem {
  enum class Kind {
    folder,    ///< to search for libraries
    name,      ///< a library, such as "m"
    file_name, ///< a library by the whole name of its file, which is searched for
    path,      ///< that very file
  };
  Kind kind = Kind::name;
  std::string text;
};

/// A folder in which a shared object looks for its libraries when it is loaded.
struct RunPath {
  enum class Start { root, own_folder };
  Start start = Start::root;
  std::string path;

  bool operator==(const RunPath&) const = default;
};

/// Services that some systems keep outside their C library.
enum class SystemService { clocks, threads, dynamic_loading };

/// How objects become a shared object.
struct LinkSettings {
  enum class Exports {
    module_init, ///< a Python module's init function alone
    marked,      ///< that, and whatever its own sources mark as visible
    everything,  ///< and the object's own references stay with its own definitions
  };

  Exports exports = Exports::module_init;
  /// The name by which others will ask for it, or "".
  std::string soname;
  std::vector<LinkItem> items;
  std::vector<RunPath> run_paths;
  std::vector<SystemService> services;
  /// What users asked of the objects' compiles. Some of it bears on the link.
  Strings compile_flags;
  /// From the manifest.
  Strings user_flags;
};

} // namespace orchestrate
