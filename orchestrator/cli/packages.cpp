// The commands wheel, sdist, develop and verify.

#include "build/requirements.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "dist/distribution.hpp"
#include "dist/installer.hpp"
#include "dist/isolated_build.hpp"
#include "manifest/monorepo.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {
namespace {

int distribute(const CommonOptions& common, const PackageOptions& package, Distribution kind) {
  Strings paths;
  const std::vector<BuildOptions> platforms =
      kind == Distribution::wheel ? common.project_on_each_platform() : std::vector{common.project_on_one_platform()};
  for (const BuildOptions& options : platforms) {
    const fs::path output = package.folder.empty() ? options.root / "dist" : fs::path(package.folder);
    const MadeDistribution made = make_distribution(options, {.kind = kind,
                                                              .output = output,
                                                              .suffix = package.suffix,
                                                              .describes_editable = package.editable,
                                                              .local_version = package.local_version});
    summarise(made.builds);
    paths.push_back(made.path);
  }
  if (common.json) {
    print_json({{"path", paths.front()}, {"paths", paths}});
  } else {
    fmt::print("{}\n", join(paths, "\n"));
  }
  return 0;
}

void print_wheel_problems(const std::string& file, const Strings& problems) {
  if (problems.empty()) {
    fmt::print("{}: ok\n", file);
  } else {
    fmt::print("{}:\n  {}\n", file, join(problems, "\n  "));
  }
}

} // namespace

int wheel(const CommonOptions& common, const PackageOptions& package) {
  if (package.requirements) {
    print_json(build_requirements(common.project_on_one_platform()));
    return 0;
  }
  if (package.metadata) {
    return distribute(common, package, Distribution::metadata);
  }
  return distribute(common, package, package.editable ? Distribution::editable : Distribution::wheel);
}

int sdist(const CommonOptions& common, const PackageOptions& package) {
  return distribute(common, package, Distribution::sdist);
}

int develop(const CommonOptions& common) {
  BuildOptions options = common.project();
  Observer observer;
  const std::vector<Manifest> projects = load_for_features(observer, options.root, options.platform, options.features);
  // A dependency's own default may be another line.
  if (options.cuda.empty() && projects.size() > 1) {
    options.cuda = {std::to_string(majors_to_build(observer, projects, {}, probe_python(observer, options.python))[0])};
  }
  for (const auto& project : projects) {
    options.root = project.root;
    if (&project != &projects.back()) {
      options.features = choice_among(common.build.features, project.features.begin()->second);
    } else {
      options.features = common.build.features;
    }
    const Built built = install_editable(options, summarise);
    fmt::print("installed for CUDA {} in {}\n", built.major, built.python);
  }
  return 0;
}

int verify(const CommonOptions& common, const VerifyOptions& options) {
  json wheels = json::array();
  bool passed = true;
  for (const auto& file : options.wheels) {
    if (!fs::is_regular_file(file)) {
      throw UsageError("there is no file {}", file);
    }
    const Strings problems = verify_wheel(file, common.build.python);
    wheels.push_back({{"path", file}, {"problems", problems}});
    passed = passed && problems.empty();
    if (!common.json) {
      print_wheel_problems(file, problems);
    }
  }
  if (common.json) {
    print_json({{"ok", passed}, {"wheels", wheels}});
  }
  return passed ? 0 : 1;
}

} // namespace orchestrate::cli
