#pragma once

#include "manifest/document.hpp"

#include <map>

/// The installed packages that `uses` can name. Each is described by a file in bindings/frameworks, and the README
/// there explains every field under its key.
namespace orchestrate {

/// The first two numbers of a version.
struct Release {
  int major = 0;
  int minor = 0;

  auto operator<=>(const Release&) const = default;
  std::string text() const;
};

/// Of a text such as "2.11.0+cu130". Zeros if it starts with no number.
Release release_of(const std::string& version);

struct Framework {
  /// A variable that is assigned a string in a Python file of the package.
  struct Statement {
    std::string file;
    std::string variable;
  };
  struct Runtime {
    std::string source;
    Strings include_dirs;
    Strings flags;
    Strings shared_defines;
  };
  struct StableAbi {
    Strings defines;
    std::string version_define;
  };

  std::string name;
  std::string requirement;
  Statement version;
  Statement cuda;
  std::string runs_with;
  bool is_bound_to_release = false;
  StableAbi stable_abi;

  std::vector<Strings> layouts;
  Strings provides;
  Strings defines;
  Strings free_threaded_defines;
  std::string name_define;
  Strings flags;
  Strings nvcc_flags;
  std::string architectures_variable;
  std::map<std::string, std::string> architecture_names;
  Strings precompile;
  uint64_t precompiled_mib = 0;

  std::string library_dir;
  Strings libraries;
  Strings python_libraries;
  std::string string_abi_library;
  Runtime runtime;
  bool has_limited_api = true;
  bool registers_on_load = false;
  std::string stub_generator;

  /// It is only headers and sources, so this machine's copy serves every platform.
  bool is_source_alone() const { return runs_with.empty() && library_dir.empty(); }
};

Strings framework_names();

/// As it is for that CUDA major, and in that release of the package.
Framework read_framework(const std::string& name, int major, Release release = {});

} // namespace orchestrate
