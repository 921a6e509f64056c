#pragma once

#include "build/build.hpp"
#include "build/toolkit_fetch.hpp"
#include "ci/steps.hpp"
#include "scaffold/project.hpp"

/// Each command, with the options that main.cpp parses for it; `--help` describes them. A command calls
/// the folder whose job it is, prints the result, and returns the exit status.
namespace orchestrate::cli {

/// The options that mean the same to every command that takes them.
struct CommonOptions {
  /// `root` is not set; see `project`.
  BuildOptions build;
  /// The values of --platform, which `build.platform` does not yet follow.
  Strings platforms;
  bool json = false;

  /// The build options for the project around the working folder. Fails if there is none.
  BuildOptions project() const;
  /// The same, once for each platform.
  std::vector<BuildOptions> project_on_each_platform() const;
  /// For a command that takes one platform.
  BuildOptions project_on_one_platform() const;
  /// For a command that works outside a project too.
  std::vector<BuildOptions> each_platform() const;
};

// builds.cpp

struct BuildCommandOptions {
  std::string trace_file;
};
struct RunOptions {
  Strings argv;
};
struct ExplainOptions {
  /// Also list what each stored result rests on.
  bool keys = false;
};

struct GcOptions {
  std::string max_size;
};

int build(const CommonOptions& common, const BuildCommandOptions& options);
int run(const CommonOptions& common, const RunOptions& options);
int explain(const CommonOptions& common, const ExplainOptions& options);
int clean(const CommonOptions& common);
int gc(const CommonOptions& common, const GcOptions& options);

// toolkits.cpp

int toolkit_list(const CommonOptions& common);
int toolkit_install(CommonOptions common, ToolkitOrder order);
int doctor(const CommonOptions& common);

// scaffold.cpp

int init(const CommonOptions& common, const NewProject& project, const NewLibraries& libraries);
int add(const CommonOptions& common, const NewLibraries& libraries);

// libraries.cpp

struct CoverageOptions {
  Strings libraries;
  bool list_all = false;
};
struct StandInOptions {
  Strings libraries;
  std::string folder;
};

int coverage(const CommonOptions& common, const CoverageOptions& options);
/// The `stub` command.
int stand_ins(const CommonOptions& common, const StandInOptions& options);

// docs.cpp

struct DocsOptions {
  Strings libraries;
  std::string folder;
};

int docs(const CommonOptions& common, const DocsOptions& options);

// packages.cpp

struct PackageOptions {
  std::string folder;
  // For `wheel` alone.
  bool suffix = false;
  std::string local_version;
  bool editable = false;
  bool metadata = false;
  bool requirements = false;
};
struct VerifyOptions {
  Strings wheels;
};

int wheel(const CommonOptions& common, const PackageOptions& package);
int sdist(const CommonOptions& common, const PackageOptions& package);
int develop(const CommonOptions& common);
int verify(const CommonOptions& common, const VerifyOptions& options);

// diff.cpp

struct DiffOptions {
  std::string save_to;
  std::string against;
};

int diff(const CommonOptions& common, const DiffOptions& options);

// lines.cpp

struct PlanOptions {
  std::string since;
  bool for_github = false;
};
struct CiOptions {
  std::string workflow_file;
  bool check_only = false;
};
struct CiRunOptions {
  WorkflowStep step = WorkflowStep::setup;
  std::string wheels_folder;
  std::string output;
};

int plan(const CommonOptions& common, const PlanOptions& options);
int check(const CommonOptions& common);
int ci(const CommonOptions& common, const CiOptions& options);
int ci_run(const CommonOptions& common, const CiRunOptions& options);

} // namespace orchestrate::cli
