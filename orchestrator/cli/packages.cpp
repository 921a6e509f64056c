// The commands wheel, sdist, develop and verify.

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "dist/distribution.hpp"
#include "dist/installer.hpp"
#include "dist/isolated_build.hpp"
#include "manifest/monorepo.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {
namespace {

int distribute(const Arguments& arguments, Distribution kind) {
  const BuildOptions options = arguments.project();
  const fs::path output = arguments.output.empty() ? options.root / "dist" : fs::path(arguments.output);
  const MadeDistribution made =
      make_distribution(options, {.kind = kind, .output = output, .suffix = arguments.suffix});
  summarise(made.builds);
  print_path(made.path, arguments.json);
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

int wheel(const Arguments& arguments) {
  if (arguments.requirements) {
    print_json(build_requirements(arguments.project()));
    return 0;
  }
  if (arguments.metadata) {
    return distribute(arguments, Distribution::metadata);
  }
  return distribute(arguments, arguments.editable ? Distribution::editable : Distribution::wheel);
}

int sdist(const Arguments& arguments) { return distribute(arguments, Distribution::sdist); }

int develop(const Arguments& arguments) {
  BuildOptions options = arguments.project();
  Observer observer;
  const std::vector<Manifest> projects = load_with_dependencies(observer, options.root);
  // A dependency's own default may be another line.
  if (options.cuda.empty()) {
    options.cuda = {std::to_string(chosen_majors({}, projects.back().majors, observer)[0])};
  }
  for (const auto& project : projects) {
    options.root = project.root;
    const Built built = install_editable(options, summarise);
    fmt::print("installed for CUDA {} in {}\n", built.major, built.python);
  }
  return 0;
}

int verify(const Arguments& arguments) {
  json wheels = json::array();
  bool passed = true;
  for (const auto& file : arguments.words) {
    if (!fs::is_regular_file(file)) {
      throw UsageError("there is no file {}", file);
    }
    const Strings problems = verify_wheel(file, arguments.build.python);
    wheels.push_back({{"path", file}, {"problems", problems}});
    passed = passed && problems.empty();
    if (!arguments.json) {
      print_wheel_problems(file, problems);
    }
  }
  if (arguments.json) {
    print_json({{"ok", passed}, {"wheels", wheels}});
  }
  return passed ? 0 : 1;
}

} // namespace orchestrate::cli
