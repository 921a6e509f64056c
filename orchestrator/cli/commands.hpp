#pragma once

#include "build/build.hpp"

namespace orchestrate::cli {

/// The parsed command line. Each command reads the options that main.cpp gives it.
struct Arguments {
  /// `root` is not set; see `project`.
  BuildOptions build;
  bool json = false;
  std::string trace;
  std::string output;
  /// Positional words: library names, a version, or the command to run.
  Strings words;

  // toolkit install
  Strings libraries;
  std::string via;
  bool with_nvcc = false;

  // init and add
  std::string name;
  std::string package;
  std::string header;
  std::string soname;
  std::string prefix;
  Strings include_dirs;

  // wheel
  bool suffix = false;
  bool editable = false;
  bool metadata = false;
  bool requirements = false;

  // diff, plan and ci
  std::string save;
  std::string against;
  std::string since;
  bool github = false;
  bool check = false;

  // gc and coverage
  std::string max_size;
  bool all = false;

  /// The build options for the project around the working folder. Fails if there is none.
  BuildOptions project() const;
  /// The majors that --cuda names, or without it every one.
  std::vector<int> all_or_chosen(const std::vector<int>& registered) const;
};

/// Logs each build's warnings and its summary line.
void summarise(const std::vector<Built>& builds);

/// Each returns the exit status.
int build(const Arguments& arguments);
int run(const Arguments& arguments);
int explain(const Arguments& arguments);
int clean(const Arguments& arguments);
int gc(const Arguments& arguments);

int toolkit_list(const Arguments& arguments);
int toolkit_install(const Arguments& arguments);
int doctor(const Arguments& arguments);

int init(const Arguments& arguments);
int add(const Arguments& arguments);

int coverage(const Arguments& arguments);
int stub(const Arguments& arguments);

int wheel(const Arguments& arguments);
int sdist(const Arguments& arguments);
int develop(const Arguments& arguments);
int verify(const Arguments& arguments);

int diff(const Arguments& arguments);
int plan(const Arguments& arguments);
int check(const Arguments& arguments);
int ci(const Arguments& arguments);
int ci_run(const Arguments& arguments);

} // namespace orchestrate::cli
